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
///
/// EM runs on a histogram of each bin's magnitudes, so that memory does not grow with the recording.
template <std::floating_point T>
class WmmFit : public Stage<T, Field::noise_psd, Field::none> {
 public:
  explicit WmmFit(const FrameLayout& layout, const WmmOptions& options = {})
      : WmmFit::Stage(layout),
        options_(options),
        equations_(options),
        averages_(layout.bins()),
        histograms_(static_cast<std::size_t>(layout.bins()), LogPowerHistogram(1)),
        magnitude_(layout.bins()),
        magnitude_db_(layout.bins()) {}

  void process(Frame<T>& frame) noexcept {
    // In float a plain mean stops moving after some hours, so it ends as an average over the last half hour or so.
    frames_seen_ = std::min<std::int64_t>(frames_seen_ + 1, 1 << 18);
    raise_to_power(frame.periodogram, equations_.alpha() / 2, magnitude_);
    averages_.add(equations_, frame, magnitude_, 1 / static_cast<double>(frames_seen_), 1);
    for (const auto k : packs(magnitude_))
      magnitude_db_[k] = log2(averages_.capped(k, magnitude_)) * (1 / octaves_per_db);
    for (Index bin = 0; bin < magnitude_db_.size(); ++bin) histograms_.data()[bin].add(magnitude_db_[bin]);
  }

  void reset() noexcept {
    frames_seen_ = 0;
    for (LogPowerHistogram& histogram : histograms_) histogram.clear();
  }

  /// Steps 1 to 4 of Algorithm 1, but with EM run over all frames until it has settled.
  WmmModel<T> model() const {
    using namespace detail::wmm;
    WmmModel<T> model(this->layout(), options_);
    estimate_speech_power(model, averages_);
    fit_noise(model, averages_);
    fit_quiet_component(model);
    fit_loud_component(model);
    adjust_weights(model);
    return model;
  }

 private:
  static constexpr int max_iterations = 200;
  static constexpr T tolerance = T(1e-5);

  /// The same cell of every bin's histogram.
  struct Cell {
    PaddedArray<T> count;
    PaddedArray<T> statistic;  // S_alpha^(2 / beta)
  };

  void fit_loud_component(WmmModel<T>& model) const {
    Index most_cells = 0;
    for (const LogPowerHistogram& histogram : histograms_) most_cells = std::max(most_cells, histogram.cells());
    std::vector<Cell> cells;
    cells.reserve(static_cast<std::size_t>(most_cells));
    for (Index i = 0; i < most_cells; ++i) cells.push_back(cell(model, i));

    for (const auto k : packs(model.lambda_2)) {
      for (int iteration = 0; iteration < max_iterations && !cells.empty(); ++iteration) {
        if (em_iteration(model, cells, k) < tolerance) break;
      }
    }
  }

  Cell cell(const WmmModel<T>& model, Index i) const {
    const Index bins = magnitude_.size();
    Cell cell{PaddedArray<T>(bins), PaddedArray<T>(bins)};
    PaddedArray<T> magnitude(bins, 1);
    for (Index bin = 0; bin < bins; ++bin) {
      const LogPowerHistogram& histogram = histograms_.data()[bin];
      if (i >= histogram.cells()) continue;
      cell.count[bin] = static_cast<T>(histogram.count(i));
      magnitude[bin] = static_cast<T>(db_to_power(histogram.level_db(i)));
    }
    for (const auto k : packs(magnitude)) cell.statistic[k] = detail::wmm::speech_statistic(model, k, magnitude[k]);
    return cell;
  }

  /// Equations 22 and 21. Returns the largest relative change of lambda_2.
  static T em_iteration(WmmModel<T>& model, const std::vector<Cell>& cells, PackIndex<T> k) noexcept {
    const Pack<T> lambda_2 = model.lambda_2[k];
    Pack<T> frames = 1e-20;
    Pack<T> l_2 = 1e-20;
    Pack<T> sum = 1e-20;
    for (const Cell& cell : cells) {
      const auto gamma_2 =
          cell.count[k] * model.equations.gamma_2(cell.statistic[k], model.pi_2[k], model.lambda_1[k], lambda_2);
      frames = frames + cell.count[k];
      l_2 = l_2 + gamma_2;
      sum = sum + gamma_2 * cell.statistic[k];
    }
    model.lambda_2[k] = sum / l_2;
    model.pi_2[k] = clamp(l_2 / frames, 1e-6, 1 - 1e-6);
    return abs(sum / l_2 / lambda_2 - 1).largest();
  }

  WmmOptions options_;
  WmmEquations<T> equations_;
  std::int64_t frames_seen_ = 0;
  detail::wmm::Averages<T> averages_;
  std::vector<LogPowerHistogram> histograms_;  // of `magnitude_db_`

  // Of the frame in hand.
  PaddedArray<T> magnitude_;     // |Y|^alpha
  PaddedArray<T> magnitude_db_;  // 10 log10 of it, capped
};

/// The non-causal WMM estimator (the paper's section 2.2), from the model that WmmFit made of the same recording.
template <std::floating_point T>
class FittedWmmSnr : public Stage<T, Field::noise_psd, Field::prior_snr> {
 public:
  explicit FittedWmmSnr(WmmModel<T> model) : FittedWmmSnr::Stage(model.layout), model_(std::move(model)) {}

  void process(Frame<T>& frame) noexcept {
    raise_to_power(frame.periodogram, model_.equations.alpha() / 2, magnitude_);
    detail::wmm::set_prior_snr(model_.equations, map_.speech_magnitude(model_, magnitude_), frame);
  }

 private:
  WmmModel<T> model_;
  PaddedArray<T> magnitude_{model_.layout.bins()};  // |Y|^alpha
  detail::wmm::MapEstimator<T> map_{model_.layout.bins()};
};

}  // namespace quell::inline QUELL_ISA
