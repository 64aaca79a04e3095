#pragma once

#include <algorithm>
#include <array>
#include <cmath>

#include "quell/core/layout.hpp"
#include "quell/simd/bin_math.hpp"

namespace quell::inline QUELL_ISA::detail {

/// A number for each coarse band. The last one stands for all of the spectrum above the others.
template <class T>
class PerBand {
 public:
  T& operator[](Index band) noexcept { return values_.data()[band]; }
  T operator[](Index band) const noexcept { return values_.data()[band]; }
  Bins<T> all() noexcept { return {assume_padded, values_.data(), max_lanes}; }

 private:
  std::array<T, max_lanes> values_{};
};

/// The outline of one frame.
template <class T>
struct BandLevels {
  PerBand<T> level_db;
  /// The level less the mean of the bins' levels. It is about 2.4 dB for noise, and more for tones and harmonics.
  PerBand<T> unevenness_db;
};

/// Up to eight bands of about 500 Hz, from above the hum to 4 kHz. In each, the level of steady noise scatters by
/// little more than 1 dB from frame to frame.
template <class T>
class CoarseBands {
 public:
  explicit CoarseBands(const FrameLayout& layout) noexcept
      : first_bin_(layout.bins_up_to(130)),
        width_(max_lanes * std::max<Index>(1, std::lround(500 / layout.bin_width_hz() / max_lanes))),
        count_(std::min<Index>(8, (layout.fine_bins() - 1 - first_bin_) / width_)) {}

  /// Without the band above them, whose index this is.
  Index count() const noexcept { return count_; }

  QUELL_FLATTEN BandLevels<T> measure(const Bins<T> periodogram) const noexcept {
    PerBand<T> power;
    PerBand<T> mean_log2;
    power.all().setOnes();
    for (Index band = 0; band < count_; ++band) {
      Pack<T> sum = 0;
      Pack<T> sum_of_logs = 0;
      for (PackIndex<T> k{first_bin(band)}; k != first_bin(band + 1); ++k) {
        sum = sum + periodogram[k];
        sum_of_logs = sum_of_logs + log2(periodogram[k]);
      }
      power[band] = sum.sum() / static_cast<T>(width_);
      mean_log2[band] = sum_of_logs.sum() / static_cast<T>(width_);
    }
    const Index top = first_bin(count_) / max_lanes * max_lanes;
    power[count_] = mean<T>(periodogram.size() - top, [&](auto k) { return periodogram[PackIndex<T>{top + k.first}]; });

    BandLevels<T> levels;
    for (const auto k : Packs<T>{count_ + 1}) {
      const Pack<T> level = log2<T>(power.all()[k]);
      levels.level_db.all()[k] = level * (1 / octaves_per_db);
      levels.unevenness_db.all()[k] = (level - mean_log2.all()[k]) * (1 / octaves_per_db);
    }
    return levels;
  }

 private:
  Index first_bin(Index band) const noexcept { return first_bin_ + band * width_; }

  Index first_bin_;
  Index width_;
  Index count_;
};

}  // namespace quell::inline QUELL_ISA::detail
