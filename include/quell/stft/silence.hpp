#pragma once

// Digital silence, and the frames at its edges.

#include <algorithm>

#include "quell/simd/bin_math.hpp"

namespace quell::inline QUELL_ISA {

/// What a frame holds.
enum class Content {
  /// Digital silence. The frame's arrays are stale.
  silence,
  /// Nothing to learn from and nothing to keep, such as dither in a gap.
  near_silence,
  /// Too little sound to measure, at the edge of either.
  fragment,
  sound,
};

/// A run of a window's samples.
struct Extent {
  Index begin = 0;
  Index end = 0;
};

namespace detail {

/// The part of a window from its first to its last sample that is not zero.
template <class T>
struct SoundingPart {
  Extent extent;
  /// Of the window's energy.
  T share = 0;
};

/// `window` has unit energy.
template <class T>
SoundingPart<T> sounding_part(const Bins<T>& samples, const Bins<T>& window) noexcept {
  Index begin = 0;
  Index end = samples.size();
  if (samples[begin] != 0 && samples[end - 1] != 0) return {{begin, end}, 1};
  if (mean<T>(end, [&](auto k) { return abs(samples[k]); }) == 0) return {};
  T empty = 0;
  for (; samples[begin] == 0; ++begin) empty += window[begin] * window[begin];
  for (; samples[end - 1] == 0; --end) empty += window[end - 1] * window[end - 1];
  return {{begin, end}, std::max(1 - empty, T(1e-3))};
}

/// Whether the mean of these samples is over half of their standard deviation.
template <class T>
bool has_offset(const Bins<T>& samples, Extent extent) noexcept {
  double sum = 0;
  double sum_of_squares = 0;
  for (Index n = extent.begin; n < extent.end; ++n) {
    const double sample = samples[n];
    sum += sample;
    sum_of_squares += sample * sample;
  }
  return 5 * sum * sum > sum_of_squares * static_cast<double>(extent.end - extent.begin);
}

/// Fills `windowed` outside the extent with the samples inside it, reflected at its ends as often as it takes.
template <class T>
void mirror_beyond(Extent extent, const Bins<T>& samples, const Bins<T>& window, Bins<T>& windowed) noexcept {
  const Index length = extent.end - extent.begin;
  const auto reflected = [length](Index distance) {
    const Index phase = distance % (2 * length);
    return std::min(phase, 2 * length - 1 - phase);
  };
  for (Index n = 0; n < extent.begin; ++n)
    windowed[n] = window[n] * samples[extent.begin + reflected(extent.begin - 1 - n)];
  for (Index n = extent.end; n < window.size(); ++n)
    windowed[n] = window[n] * samples[extent.end - 1 - reflected(n - extent.end)];
}

}  // namespace detail
}  // namespace quell::inline QUELL_ISA
