#pragma once

#include <algorithm>
#include <cmath>
#include <vector>

#include "quell/core/processor.hpp"
#include "quell/statistics/log_power_histogram.hpp"

namespace quell::inline QUELL_ISA {

/// Finds the one noise spectrum that lies under a whole recording. Run it over every frame, then take `noise_psd()`.
///
/// As in the GMM paper's sub-band model, the noise of a bin is the lowest component of its distribution of log power.
/// But music gives a bin a component for each note, and a bin without music has only one, so no fixed number of
/// Gaussians is fitted. The lowest peak is found by mean shift instead, on powers that are averaged over 130 ms to make
/// it narrow.
template <std::floating_point T>
class SteadyNoiseFit : public Stage<T, Field::none, Field::none> {
 public:
  explicit SteadyNoiseFit(const FrameLayout& layout)
      : SteadyNoiseFit::Stage(layout),
        block_frames_(std::max(layout.frames_in(block_ms), 4 * layout.window_size() / layout.hop_size())),
        block_sum_(layout.bins()),
        histograms_(static_cast<std::size_t>(layout.bins()), LogPowerHistogram(2)) {}

  void process(Frame<T>& frame) noexcept {
    for (const auto k : packs(block_sum_)) block_sum_[k] = block_sum_[k] + frame.periodogram[k];
    if (++frames_in_block_ < block_frames_) return;
    for (Index bin = 0; bin < block_sum_.size(); ++bin)
      histograms_.data()[bin].add(power_to_db(block_sum_[bin] / static_cast<double>(block_frames_)));
    ++blocks_;
    start_block();
  }

  void reset() noexcept {
    for (LogPowerHistogram& histogram : histograms_) histogram.clear();
    blocks_ = 0;
    start_block();
  }

  /// Of one bin; 0 before the first frame.
  T noise_psd(Index bin) const noexcept {
    if (blocks_ == 0) return block_sum_[bin] / static_cast<T>(std::max<Index>(frames_in_block_, 1));
    const LogPowerHistogram& histogram = histograms_.data()[bin];
    const double start_db = lowest_level_db(histogram);
    double peak_db = start_db;
    for (int step = 0; step < 6; ++step) peak_db = mean_around(histogram, peak_db);
    // Where the music never stops, the distribution has no lower peak, and the shift would climb into the music.
    return static_cast<T>(db_to_power(std::min(peak_db, start_db + most_shift_db) + log_mean_bias_db));
  }

  PaddedArray<T> noise_psd() const {
    PaddedArray<T> psd(this->layout().bins());
    for (Index bin = 0; bin < psd.size(); ++bin) psd[bin] = noise_psd(bin);
    return psd;
  }

 private:
  static constexpr double block_ms = 130;
  /// The noise must be heard alone for this share of the recording, or for this many blocks.
  static constexpr double least_share = 0.03;
  static constexpr double enough_blocks = 12;
  static constexpr double reach_db = 6;
  static constexpr double most_shift_db = 6;
  /// How far the mean of a block's level lies under the level of its mean.
  static constexpr double log_mean_bias_db = 0.3;

  /// The lowest at which enough blocks lie close together, which those of a fade do not.
  double lowest_level_db(const LogPowerHistogram& histogram) const noexcept {
    const double wanted = std::min(least_share * blocks_, enough_blocks);
    const auto count = [&](Index cell) { return cell >= 0 ? histogram.count(cell) : 0; };
    Index cell = 0;
    while (cell + 1 < histogram.cells() && count(cell) + count(cell - 1) + count(cell - 2) < wanted) ++cell;
    return histogram.level_db(cell);
  }

  /// With triangular weights.
  static double mean_around(const LogPowerHistogram& histogram, double centre_db) noexcept {
    double weights = 1e-9;
    double shift_db = 0;
    for (Index cell = 0; cell < histogram.cells() && histogram.level_db(cell) < centre_db + reach_db; ++cell) {
      const double distance_db = histogram.level_db(cell) - centre_db;
      const double weight = histogram.count(cell) * std::max(reach_db - std::abs(distance_db), 0.0);
      weights += weight;
      shift_db += weight * distance_db;
    }
    return centre_db + shift_db / weights;
  }

  void start_block() noexcept {
    block_sum_.fill(0);
    frames_in_block_ = 0;
  }

  Index block_frames_;
  Index frames_in_block_ = 0;
  double blocks_ = 0;
  PaddedArray<T> block_sum_;
  std::vector<LogPowerHistogram> histograms_;
};

}  // namespace quell::inline QUELL_ISA
