#pragma once

#include <algorithm>
#include <cmath>
#include <vector>

#include "quell/core/processor.hpp"
#include "quell/statistics/mixture.hpp"
#include "quell/statistics/moving_average.hpp"

namespace quell::inline QUELL_ISA {

enum class SubbandRule {
  map,  ///< maximum a posteriori (the GMM paper's section 3.1)
  cdf,  ///< CDF mapping (section 3.2)
};

struct SubbandOptions {
  SubbandRule rule = SubbandRule::cdf;
  /// The span of the moving average whose level is modelled.
  double smoothing_ms = 40;
  double min_snr_db = -18;
  /// For the on-line estimator: how long the levels are remembered.
  double memory_ms = 8000;
};

/// What the GMM paper makes of each bin's mixture: the total-to-noise ratio as a function of the local power P,
///
///     ln TNR = mu_X - mu_N + slope (ln P - mu_X)
///
/// With rho = max(var_X - var_N, 0) / var_X, the slope is rho for MAP (equation 19, whose outer division is a misprint)
/// and sqrt(rho) for CDF mapping (equation 23 for two Gaussians). It owns the smoother, so that fit and use match.
template <std::floating_point T>
class SubbandModel {
 public:
  SubbandModel(const FrameLayout& layout, const SubbandOptions& options)
      : layout_(layout),
        rule_(options.rule),
        min_snr_(detail::snr_floor<T>(options.min_snr_db)),
        local_power_(layout, options.smoothing_ms),
        level_db_(layout.bins()),
        speech_db_(layout.bins()),
        noise_db_(layout.bins()),
        slope_(layout.bins()) {}

  const FrameLayout& layout() const noexcept { return layout_; }

  /// Takes the next frame, and returns its local power in dB.
  const Bins<T>& measure(const Frame<T>& frame) noexcept {
    const Bins<T>& power = local_power_.next(frame.periodogram);
    for (const auto k : packs(power)) level_db_[k] = log2(power[k]) * (1 / octaves_per_db);
    return level_db_;
  }

  void set_mixture(Index bin, const LogPowerMixture& mixture) noexcept {
    const double rho = std::max(1 - mixture.noise.variance / mixture.noisy_speech.variance, 0.0);
    slope_[bin] = static_cast<T>(rule_ == SubbandRule::map ? rho : std::sqrt(rho));
    speech_db_[bin] = static_cast<T>(mixture.noisy_speech.mean_db);
    noise_db_[bin] = static_cast<T>(mixture.noise.mean_db);
  }

  /// For the frame that was measured last. xi = TNR - 1, so that the Wiener gain is the paper's equation 14.
  void estimate_snr(Frame<T>& frame) const noexcept {
    for (const auto k : packs(slope_)) {
      const auto tnr_db = speech_db_[k] - noise_db_[k] + slope_[k] * (level_db_[k] - speech_db_[k]);
      frame.prior_snr[k] = max(exp2(min(tnr_db, 120) * octaves_per_db) - 1, min_snr_);
      frame.noise_psd[k] = exp2(noise_db_[k] * octaves_per_db);
    }
  }

  void restart_smoothing() noexcept { local_power_.reset(); }

 private:
  FrameLayout layout_;
  SubbandRule rule_;
  T min_snr_;
  MovingAverage<T> local_power_;
  PaddedArray<T> level_db_;
  PaddedArray<T> speech_db_;  // mu_X
  PaddedArray<T> noise_db_;   // mu_N
  PaddedArray<T> slope_;
};

/// Fits a SubbandModel to a whole recording. Run it over every frame, then take `model()`.
template <std::floating_point T>
class SubbandFit : public Stage<T, Field::none, Field::none> {
 public:
  explicit SubbandFit(const FrameLayout& layout, const SubbandOptions& options = {})
      : SubbandFit::Stage(layout),
        model_(layout, options),
        histograms_(static_cast<std::size_t>(layout.bins()), LogPowerHistogram(2)),
        counts_(histograms_.front().most_cells() * max_lanes) {}

  void process(Frame<T>& frame) noexcept {
    const Bins<T>& level_db = model_.measure(frame);
    for (Index bin = 0; bin < level_db.size(); ++bin) histograms_.data()[bin].add(level_db[bin]);
  }

  void reset() noexcept {
    model_.restart_smoothing();
    for (LogPowerHistogram& histogram : histograms_) histogram.clear();
  }

  /// Fits every `step`th bin from `first` to its levels so far, which then count only `keep` times as much.
  void refit(Index first, Index step, double keep) noexcept {
    fit(first, step, model_, counts_);
    for (Index bin = first; bin < this->layout().bins(); bin += step) histograms_.data()[bin].forget(keep);
  }

  /// As the calls to `refit` have left it.
  const SubbandModel<T>& running_model() const noexcept { return model_; }

  SubbandModel<T> model() const {
    SubbandModel<T> model = model_;
    model.restart_smoothing();
    PaddedArray<T> counts = counts_;
    fit(0, 1, model, counts);
    return model;
  }

 private:
  void fit(Index first, Index step, SubbandModel<T>& model, Bins<T>& counts) const noexcept {
    constexpr Index lanes = Pack<T>::lanes;
    const Index bins = this->layout().bins();
    for (; first < bins; first += lanes * step) {
      const auto histogram = [&](Index lane) -> auto& { return histograms_.data()[first + lane * step]; };
      const Index used = std::min(lanes, (bins - 1 - first) / step + 1);
      Index cells = 0;
      for (Index lane = 0; lane < used; ++lane) cells = std::max(cells, histogram(lane).cells());
      std::fill_n(counts.data(), cells * lanes, T(0));
      for (Index lane = 0; lane < used; ++lane) {
        for (Index cell = 0; cell < histogram(lane).cells(); ++cell)
          counts[cell * lanes + lane] = static_cast<T>(histogram(lane).count(cell));
      }
      const auto count_of = [&](Index cell) { return Pack<T>::load(counts.data() + cell * lanes); };
      const detail::MixtureLanes<T, decltype(count_of)> fits(cells, count_of, histogram(0), {});
      for (Index lane = 0; lane < used; ++lane)
        model.set_mixture(first + lane * step, fits.mixture(lane, histogram(lane)));
    }
  }

  SubbandModel<T> model_;
  std::vector<LogPowerHistogram> histograms_;
  PaddedArray<T> counts_;  // work space: one pack of histograms, side by side
};

}  // namespace quell::inline QUELL_ISA
