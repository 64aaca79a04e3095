#pragma once

#include <algorithm>
#include <cmath>

#include "quell/core/layout.hpp"
#include "quell/prior_snr/learned/values.hpp"

namespace quell::inline QUELL_ISA::learned {

// The network sees 256 bins of 31.25 Hz as 128 sub-bands: single bins up to 2 kHz, where harmonics stand apart, then
// pairs up to 4 kHz, and fours up to 8 kHz.
inline constexpr double grid_hz = 31.25;
inline constexpr Index grid_bins = 256;
inline constexpr Index sub_bands = 128;
inline constexpr Index single_bins = 64;

template <class T>
using SubBands = Values<T, sub_bands>;

/// Of the grid.
constexpr Index first_bin_of(Index sub_band) noexcept {
  return sub_band < 64 ? sub_band : sub_band < 96 ? 64 + 2 * (sub_band - 64) : 128 + 4 * (sub_band - 96);
}

/// Between a layout's bins and the sub-bands.
///
/// At every common rate a 32 ms window has bins within a tenth of the grid's, and they are taken as they are: to the
/// network that is a voice a little higher. Any other layout gives each bin of the grid its nearest.
template <class T>
class SubBandMap {
 public:
  explicit SubBandMap(const FrameLayout& layout) noexcept
      : stride_(std::abs(layout.bin_width_hz() / grid_hz - 1) < 0.1 ? 1 : grid_hz / layout.bin_width_hz()),
        covered_(std::min(layout.fine_bins(), static_cast<Index>(grid_bins * stride_))),
        filled_(std::min(grid_bins, static_cast<Index>(static_cast<double>(covered_ - 1) / stride_) + 1)) {}

  /// How many of the layout's bins lie in the sub-bands.
  Index covered_bins() const noexcept { return covered_; }

  /// Sub-bands above half the sample rate are zero.
  void gather(const Bins<T>& bins, SubBands<T>& result) const noexcept {
    Values<T, grid_bins> grid;
    const T* from = bins.data();
    if (stride_ != 1 || filled_ < grid_bins) {
      for (Index bin = 0; bin < filled_; ++bin) grid.data()[bin] = from[nearest(bin, stride_)];
      std::fill(grid.data() + filled_, grid.data() + grid_bins, T(0));
      from = grid.data();
    }
    pool<1>(from, result.part(0, 64));
    pool<2>(from + 64, result.part(64, 32));
    pool<4>(from + 128, result.part(96, 32));
  }

  /// Writes the `covered_bins()`, and may write the rest of their last pack.
  void scatter(const SubBands<T>& values, Bins<T> bins) const noexcept {
    Values<T, grid_bins> grid;
    spread<1>(values.data(), grid.part(0, 64));
    spread<2>(values.data() + 64, grid.part(64, 64));
    spread<4>(values.data() + 96, grid.part(128, 128));
    if (stride_ == 1) {
      for (const auto k : Packs<T>{covered_}) bins[k] = grid[k];
    } else {
      for (Index bin = 0; bin < covered_; ++bin) bins[bin] = grid[std::min(nearest(bin, 1 / stride_), filled_ - 1)];
    }
  }

 private:
  static Index nearest(Index bin, double stride) noexcept {
    return stride == 1 ? bin : std::lround(static_cast<double>(bin) * stride);
  }

  double stride_;  // the layout's bins for each of the grid's
  Index covered_;
  Index filled_;  // of the grid
};

}  // namespace quell::inline QUELL_ISA::learned
