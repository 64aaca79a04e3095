#pragma once

// Digital silence, and the frames at its edges.

#include <algorithm>

#include "quell/simd/bin_math.hpp"

namespace quell::inline QUELL_ISA::detail {

/// The part of a window from its first to its last sample that is not zero.
template <class T>
struct SoundingPart {
  Index begin = 0;
  Index end = 0;
  /// Of the window's energy.
  T share = 0;
};

/// `window` has unit energy.
template <class T>
SoundingPart<T> sounding_part(const Bins<T>& samples, const Bins<T>& window) noexcept {
  Index begin = 0;
  Index end = samples.size();
  if (samples[begin] != 0 && samples[end - 1] != 0) return {begin, end, 1};
  if (mean<T>(end, [&](auto k) { return abs(samples[k]); }) == 0) return {};
  T empty = 0;
  for (; samples[begin] == 0; ++begin) empty += window[begin] * window[begin];
  for (; samples[end - 1] == 0; --end) empty += window[end - 1] * window[end - 1];
  return {begin, end, std::max(1 - empty, T(1e-3))};
}

}  // namespace quell::inline QUELL_ISA::detail
