#pragma once

#include <algorithm>

#include "quell/core/frame.hpp"
#include "quell/stft/pooling.hpp"

namespace quell::inline QUELL_ISA::detail {

/// Sets a frame's periodogram to `scale` times the power of its spectrum, pooled as the layout says.
template <class T>
QUELL_FLATTEN void measure_periodogram(const FrameLayout& layout, Frame<T>& frame, T scale) noexcept {
  constexpr Index pool_size = FrameLayout::pool_size;
  Bins<T> periodogram = frame.periodogram;
  const auto power = [spectrum = frame.spectrum](PackIndex<T> k) {
    const auto squared = [](Pack<T> part) { return square(max(abs(part), 1e-15)); };  // never subnormal
    return squared(spectrum.real[k]) + squared(spectrum.imag[k]);
  };
  const Index bins = layout.bins();
  const Index fine = layout.fine_bins();
  const T mean_power = mean<T>(bins, [&](PackIndex<T> k) {
    const PackIndex<T> first_in_pool{fine + (k.first - fine) * pool_size};
    return periodogram[k] =
               k.first < fine ? power(k) : sum_of_runs<pool_size>(first_in_pool, power) * (1.0 / pool_size);
  });
  // A floor 100 dB under the frame spares every stage from zeros, and from rounding noise that varies with level.
  const T floor = std::max(mean_power, T(1e-19)) * T(1e-10);
  for (const auto k : packs(periodogram)) periodogram[k] = scale * max(periodogram[k], floor);
  std::fill(periodogram.data() + bins, periodogram.data() + padded_size(bins), periodogram[bins - 1]);
}

}  // namespace quell::inline QUELL_ISA::detail
