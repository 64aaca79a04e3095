#pragma once

#include <algorithm>
#include <cstdint>
#include <utility>
#include <vector>

#include "quell/core/processor.hpp"
#include "quell/prior_snr/wmm/wmm_model.hpp"
#include "quell/statistics/log_power_histogram.hpp"

namespace quell::inline QUELL_ISA {

/// Fits the WMM to a whole recording (the paper's sections 2.1 and 2.3). Run it after a noise tracker over every frame,
/// then take `model()`. Of WmmOptions it ignores the memory and the update interval.
template <std::floating_point T>
class WmmFit : public Stage<T, Field::noise_psd, Field::none> {
 public:
  explicit WmmFit(const FrameLayout& layout, const WmmOptions& options = {})
      : WmmFit::Stage(layout),
        averages_(layout, options),
        level_(layout.bins()),
        histograms_(static_cast<std::size_t>(layout.bins()), LogPowerHistogram(1)) {}

  void process(Frame<T>& frame) noexcept {
    // In float a plain mean stops moving after some hours, so it ends as an average over the last half hour or so.
    frames_seen_ = std::min<std::int64_t>(frames_seen_ + 1, 1 << 18);
    const T keep = 1 - 1 / static_cast<T>(frames_seen_);
    averages_.measure(frame, level_);
    averages_.average_noise(frame, keep);
    averages_.average_input(level_, keep);
    // The histograms count the magnitude, in dB as if it were a power.
    for (const auto k : packs(level_)) level_[k] = log2(averages_.capped(k, level_[k])) * (0.5 / octaves_per_db);
    for (Index bin = 0; bin < level_.size(); ++bin) histograms_.data()[bin].add(level_[bin]);
  }

  void reset() noexcept {
    frames_seen_ = 0;
    for (LogPowerHistogram& histogram : histograms_) histogram.clear();
  }

  /// Runs EM (equations 21 and 22) until every loud scale has settled.
  WmmModel<T> model() const {
    WmmModel<T> model = averages_;
    model.normalise();
    const std::vector<Cell> cells = cells_of(model);
    for (const auto k : packs(level_)) {
      for (int step = 0; step < max_steps && !cells.empty(); ++step) {
        if (em_step(model, cells, k) < tolerance) break;
      }
    }
    model.adjust_weights();
    return model;
  }

 private:
  static constexpr int max_steps = 200;
  static constexpr T tolerance = T(1e-5);

  /// The same cell of every bin's histogram.
  struct Cell {
    PaddedArray<T> count;
    PaddedArray<T> statistic;
  };

  std::vector<Cell> cells_of(const WmmModel<T>& model) const {
    const Index bins = level_.size();
    std::vector<Cell> cells;
    for (Index bin = 0; bin < bins; ++bin) {
      const LogPowerHistogram& histogram = histograms_.data()[bin];
      for (Index i = 0; i < histogram.cells(); ++i) {
        if (i == std::ssize(cells)) cells.push_back({PaddedArray<T>(bins), PaddedArray<T>(bins)});
        cells.data()[i].count[bin] = static_cast<T>(histogram.count(i));
        cells.data()[i].statistic[bin] = static_cast<T>(histogram.level_db(i) * octaves_per_db);
      }
    }
    for (Cell& cell : cells) {
      for (const auto k : packs(cell.count)) cell.statistic[k] = exp2(cell.statistic[k]);
      model.to_speech_statistic(cell.statistic);
    }
    return cells;
  }

  /// Returns the largest relative change of the loud scale.
  static T em_step(WmmModel<T>& model, const std::vector<Cell>& cells, PackIndex<T> k) noexcept {
    Pack<T> frames = 1e-20;
    Pack<T> loud_frames = 1e-20;
    Pack<T> loud_sum = 1e-20;
    for (const Cell& cell : cells) {
      const auto loud = cell.count[k] * model.loud_responsibility(k, cell.statistic[k]);
      frames = frames + cell.count[k];
      loud_frames = loud_frames + loud;
      loud_sum = loud_sum + loud * cell.statistic[k];
    }
    const Pack<T> change = abs(loud_sum / loud_frames / model.loud_scale[k] - 1);
    model.loud_scale[k] = loud_sum / loud_frames;
    model.loud_weight[k] = clamp(loud_frames / frames, 1e-6, 1 - 1e-6);
    return change.largest();
  }

  WmmModel<T> averages_;
  PaddedArray<T> level_;
  std::vector<LogPowerHistogram> histograms_;
  std::int64_t frames_seen_ = 0;
};

/// The non-causal WMM estimator (the paper's section 2.2), from the model that WmmFit made of the same recording.
template <std::floating_point T>
class FittedWmmSnr : public Stage<T, Field::noise_psd, Field::prior_snr> {
 public:
  explicit FittedWmmSnr(WmmModel<T> model) : FittedWmmSnr::Stage(model.layout()), model_(std::move(model)) {}

  void process(Frame<T>& frame) noexcept {
    model_.measure(frame, frame.prior_snr);
    model_.estimate_snr(frame);
  }

 private:
  WmmModel<T> model_;
};

}  // namespace quell::inline QUELL_ISA
