#pragma once

#include <algorithm>
#include <cmath>
#include <vector>

#include "quell/core/processor.hpp"
#include "quell/statistics/mixture.hpp"
#include "quell/statistics/moving_average.hpp"
#include "quell/statistics/normal_tail.hpp"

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

/// What the GMM paper makes of each bin's mixture: the total-to-noise ratio (TNR) as a function of the level L of the
/// local power, all in dB. Its prior (equation 18) has the mean mu_X - mu_N and the variance max(var_X - var_N, 0).
///
/// It owns the smoother, so that fit and use match.
template <std::floating_point T>
class SubbandModel {
 public:
  SubbandModel(const FrameLayout& layout, const SubbandOptions& options)
      : layout_(layout),
        rule_(options.rule),
        min_snr_(detail::snr_floor<T>(options.min_snr_db)),
        local_power_(layout, options.smoothing_ms),
        level_db_(layout.bins()),
        speech_above_(layout.bins()),
        tnr_db_(layout.bins()),
        mu_n_(layout.bins()),
        mu_x_(layout.bins()),
        sigma_n_(layout.bins(), 1),
        sigma_x_(layout.bins(), 1),
        sigma_tnr_(layout.bins()),
        noise_odds_(layout.bins()),
        noise_psd_(layout.bins(), 1) {}

  const FrameLayout& layout() const noexcept { return layout_; }

  /// Takes the next frame, and returns its local power in dB.
  const Bins<T>& measure(const Frame<T>& frame) noexcept {
    const Bins<T>& power = local_power_.next(frame.periodogram);
    for (const auto k : packs(power)) level_db_[k] = log2(power[k]) * (1 / octaves_per_db);
    return level_db_;
  }

  void set_mixture(Index bin, const LogPowerMixture& mixture) noexcept {
    const auto& [noise, speech] = mixture;
    mu_n_[bin] = static_cast<T>(noise.mean_db);
    mu_x_[bin] = static_cast<T>(speech.mean_db);
    sigma_n_[bin] = static_cast<T>(std::sqrt(noise.variance));
    sigma_x_[bin] = static_cast<T>(std::sqrt(speech.variance));
    sigma_tnr_[bin] = static_cast<T>(std::sqrt(std::max(speech.variance - noise.variance, 0.0)));
    noise_odds_[bin] = static_cast<T>(noise.weight / std::max(speech.weight, 1e-9));
    noise_psd_[bin] = static_cast<T>(std::max(db_to_power(noise.mean_db), 1e-36));
  }

  /// For the frame that was measured last. xi = TNR - 1, so that the Wiener gain is the paper's equation 14.
  void estimate_snr(Frame<T>& frame) noexcept {
    rule_ == SubbandRule::map ? estimate_by_map() : estimate_by_cdf_mapping();
    for (const auto k : packs(tnr_db_))
      frame.prior_snr[k] = max(exp2(min(tnr_db_[k], 120) * octaves_per_db) - 1, min_snr_);
    copy(noise_psd_, frame.noise_psd);
  }

  void restart_smoothing() noexcept { local_power_.reset(); }

 private:
  /// Equation 19, whose outer division is a misprint.
  void estimate_by_map() noexcept {
    for (const auto k : packs(tnr_db_))
      tnr_db_[k] = mu_x_[k] - mu_n_[k] + square(sigma_tnr_[k] / sigma_x_[k]) * (level_db_[k] - mu_x_[k]);
  }

  /// Equation 23. F_x is read as the CDF of what is observed, the whole mixture, and F_s as that of the TNR in all
  /// frames: 0 dB in the pauses, which have the noise's weight w, and the prior in the rest. So a level that a share
  /// 1 - F_x of all frames exceeds gets the TNR that (1 - F_x) / (1 - w) of the speech exceeds.
  ///
  /// With the speech's Gaussian alone as F_x, pauses would pass for faint speech and lose only 7 to 9 dB.
  void estimate_by_cdf_mapping() noexcept {
    for (const auto k : packs(tnr_db_)) {
      speech_above_[k] = normal_tail((level_db_[k] - mu_x_[k]) / sigma_x_[k]) +
                         noise_odds_[k] * normal_tail((level_db_[k] - mu_n_[k]) / sigma_n_[k]);
    }
    for (const auto k : packs(tnr_db_)) {
      const auto tnr_db = mu_x_[k] - mu_n_[k] + sigma_tnr_[k] * inverse_normal_tail(speech_above_[k]);
      tnr_db_[k] = select(speech_above_[k] < 1, tnr_db, 0);
    }
  }

  FrameLayout layout_;
  SubbandRule rule_;
  T min_snr_;
  MovingAverage<T> local_power_;

  // Of the frame in hand.
  PaddedArray<T> level_db_;
  PaddedArray<T> speech_above_;  // (1 - F_x) / (1 - w)
  PaddedArray<T> tnr_db_;

  // Each bin's mixture, in dB.
  PaddedArray<T> mu_n_;
  PaddedArray<T> mu_x_;
  PaddedArray<T> sigma_n_;
  PaddedArray<T> sigma_x_;
  PaddedArray<T> sigma_tnr_;
  PaddedArray<T> noise_odds_;  // w / (1 - w)
  PaddedArray<T> noise_psd_;   // mu_N as a power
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
  SubbandModel<T>& running_model() noexcept { return model_; }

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
