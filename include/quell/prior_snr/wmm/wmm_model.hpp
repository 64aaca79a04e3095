#pragma once

#include <algorithm>
#include <cmath>
#include <numbers>

#include "quell/core/frame.hpp"
#include "quell/detail/work_space.hpp"
#include "quell/prior_snr/wmm/cardano.hpp"

namespace quell::inline QUELL_ISA {

struct WmmOptions {
  /// The order of the magnitudes, and the shape of the noise's Weibull distribution.
  double alpha = 0.64;
  /// The shape of the two speech components.
  double beta = 2.7;
  double min_snr_db = -18;
  /// How long the statistics remember. The paper's never forget (`unlimited`), so a loud past mutes a quiet talker.
  double memory_ms = 8000;
  /// The statistics see no bin more than this over the noise. Without it (`unlimited`), a click inflates them for long.
  double peak_cap_db = 30;
  /// How often the model is fitted anew, after its first second. The input is averaged and the SNR estimated in every
  /// frame. The paper fits in every frame too (0), which costs far more.
  double update_ms = 64;
};

/// The Weibull mixture model of Chinaev, Heitkaemper and Haeb-Umbach (2016), whose equation numbers these are: the
/// parameters of every bin, and the steps that the causal and the whole-recording estimators share.
///
/// A "magnitude" here is |Y|^alpha; the two components are the quiet and the loud one. Equation 10 is read as an
/// alpha-th root, and equation 24 is clamped, since on real audio it leaves [0, 1].
template <std::floating_point T>
class WmmModel {
 public:
  using Array = PaddedArray<T>;

  WmmModel(const FrameLayout& layout, const WmmOptions& options)
      : layout_(layout), options_(checked(options)), alpha_(static_cast<T>(options.alpha)) {
    reset();
  }

  const FrameLayout& layout() const noexcept { return layout_; }

  void reset() noexcept {
    loud_scale.fill(1);
    loud_weight.fill(T(0.5));
  }

  /// |Y|^(2 alpha), the squared magnitude, which the steps below take as `moment`.
  void measure(const Frame<T>& frame, Bins<T>& moment) const noexcept {
    raise_to_power(frame.periodogram, alpha_, moment);
  }

  /// Equations 27 and 28: moves the noise's time averages towards this frame.
  void average_noise(const Frame<T>& frame, T keep) noexcept {
    raise_to_power(frame.noise_psd, alpha_, cap_);
    for (const auto k : packs(cap_)) {
      const Pack<T> moment = cap_[k];
      cap_[k] = peak_cap_ * moment;
      noise_moment_[k] = blend(noise_moment_[k], moment_gamma_ * moment, keep);
      mean_noise_[k] = blend(mean_noise_[k], frame.noise_psd[k], keep);
    }
  }

  /// As the statistics see it.
  QUELL_INLINE Pack<T> capped(PackIndex<T> k, Pack<T> moment) const noexcept { return min(moment, cap_[k]); }

  /// Equation 26.
  void average_input(const Bins<T>& moment, T keep) noexcept {
    for (const auto k : packs(moment)) noisy_moment_[k] = blend(noisy_moment_[k], capped(k, moment[k]), keep);
  }

  /// Equations 10, 19, 20 and 25: all that follows from the averages.
  void normalise() noexcept {
    const auto speech_moment = [this](PackIndex<T> k) {  // P_S
      return max(noisy_moment_[k] - noise_moment_[k],
                 max(least_magnitude_ * least_magnitude_ * noise_moment_[k], 1e-36));
    };
    const T quiet_level = least_magnitude_ / std::sqrt(mean<T>(layout_.bins(), speech_moment));
    const T log_quiet_level = std::log2(quiet_level / speech_gamma_);
    const T per_alpha = 1 / alpha_;
    // The first loop leaves logarithms, for the other two.
    for (const auto k : packs(normaliser)) {
      const auto log_noise = log2(mean_noise_[k]);
      quiet_mean_[k] = half_alpha_ * log_noise;
      noise_rate[k] = per_alpha * log2(speech_moment(k)) - log_noise;
    }
    for (const auto k : packs(normaliser)) {
      quiet_scale[k] = exp2(two_over_beta_ * (quiet_mean_[k] + log_quiet_level));
      noise_rate[k] = exp2(noise_rate[k]);
    }
    for (const auto k : packs(normaliser)) {
      const auto noise_magnitude = exp2(quiet_mean_[k]);
      normaliser[k] = 1 / sqrt(speech_moment(k));
      noise_mean_[k] = noise_gamma_ * noise_magnitude * normaliser[k];
      quiet_mean_[k] = quiet_level * noise_magnitude;
    }
  }

  /// Equation 23, raised to 2 / beta. It turns magnitudes into the statistic whose mean in a component is that
  /// component's scale.
  void to_speech_statistic(Bins<T>& values) const noexcept {
    for (const auto k : packs(values)) values[k] = max(values[k] * normaliser[k] - noise_mean_[k], quiet_mean_[k]);
    raise_to_power(values, two_over_beta_, values);
  }

  /// Equation 22, from the odds, in which the densities' common factor cancels.
  QUELL_INLINE Pack<T> loud_responsibility(PackIndex<T> k, Pack<T> statistic) const noexcept {
    const auto scale_ratio = ratio(loud_scale[k], quiet_scale[k]);
    const auto likelihood =
        exp2(clamp(min(statistic / loud_scale[k], 1e20) * (1 - scale_ratio) * std::numbers::log2e, -50, 30));
    return max(loud_weight[k] / (loud_weight[k] + (1 - loud_weight[k]) * scale_ratio * likelihood), 1e-12);
  }

  /// Equation 24, which gives the normalised speech unit power. It ends a fit, so `estimate_snr` may follow.
  void adjust_weights() noexcept {
    const T per_gamma = 1 / speech_gamma_;
    auto loud_power = work_.borrow();
    raise_to_power(loud_scale, beta_, loud_power);
    for (const auto k : packs(loud_weight)) {
      const auto quiet_power = square(quiet_mean_[k] * per_gamma);
      const auto gap = loud_power[k] - quiet_power;
      loud_weight[k] = clamp((unit_power_ - quiet_power) / select(abs(gap) < 1e-30, 1e-30, gap), 1e-3, 1 - 1e-3);
    }
    prepare_cubic();
  }

  /// Equations 17 and 18. `frame.prior_snr` must hold what `measure` gave, and serves as work space.
  void estimate_snr(Frame<T>& frame) noexcept {
    Bins<T>& snr = frame.prior_snr;
    Bins<T>& v = snr;
    auto r = work_.borrow();
    for (const auto k : packs(snr)) v[k] = clamp(v_times_moment_[k] / snr[k], 1e-30, 1e15);
    for (const auto k : packs(snr)) r[k] = detail::largest_wmm_root(u_[k], v[k]);
    for (const auto k : packs(snr)) snr[k] = abs(mirrored_[k] - detail::middle_wmm_root(u_[k], v[k], r[k]));
    const Pack<T> two_over_alpha = 2 / alpha_;
    for (const auto k : packs(snr)) snr[k] = max(two_over_alpha * log2(snr[k]), -64);
    for (const auto k : packs(snr))
      snr[k] = max(exp2(snr[k]) * ratio(frame.periodogram[k], frame.noise_psd[k]), min_snr_);
  }

 private:
  /// The part of `wmm_cubic_root` that holds until the next fit. Its a and b are both in proportion to the moment.
  void prepare_cubic() noexcept {
    for (const auto k : packs(u_)) {
      const auto scale_ratio = ratio(loud_scale[k], quiet_scale[k]);
      const auto quiet_share = (1 - loud_weight[k]) * scale_ratio;
      const auto speech_rate =  // K_2 / K_1
          min((quiet_share * scale_ratio + loud_weight[k]) / ((quiet_share + loud_weight[k]) * loud_scale[k]), 1e30);
      const auto per_rate = 1 / (speech_rate + noise_rate[k]);
      u_[k] = min(speech_rate, noise_rate[k]) * per_rate;
      v_times_moment_[k] = min(per_rate / square(normaliser[k]), 1e36);
      mirrored_[k] = select(speech_rate < noise_rate[k], 1, 0);
    }
  }

  static WmmOptions checked(const WmmOptions& options) {
    detail::require_within(options.alpha, 0.2, 1.25, "alpha must be from 0.2 to 1.25");
    detail::require_within(options.beta, 1, 6, "beta must be from 1 to 6");
    detail::require_within(options.memory_ms, 100, unlimited, "memory_ms must be 100 or more");
    detail::require_within(options.peak_cap_db, 10, unlimited, "peak_cap_db must be 10 or more");
    detail::require_within(options.update_ms, 0, 100, "update_ms must be from 0 to 100");
    return options;
  }
  static T gamma(double x) noexcept { return static_cast<T>(std::tgamma(x)); }
  Array array() const { return Array(layout_.bins(), 1); }

  FrameLayout layout_;
  WmmOptions options_;
  T alpha_;
  T half_alpha_ = alpha_ / 2;
  T beta_ = static_cast<T>(options_.beta);
  T two_over_beta_ = 2 / beta_;
  T min_snr_ = detail::snr_floor<T>(options_.min_snr_db);
  T peak_cap_ = static_cast<T>(db_to_power(options_.alpha * std::min(options_.peak_cap_db, 120.0)));
  T least_magnitude_ = std::pow(min_snr_, half_alpha_);
  T moment_gamma_ = gamma(options_.alpha + 1);
  T noise_gamma_ = gamma(options_.alpha / 2 + 1);
  T speech_gamma_ = gamma(options_.beta / 2 + 1);
  T unit_power_ = 1 / gamma(options_.beta + 1);

  Array cap_ = array();
  Array noisy_moment_ = array();  // P_Y
  Array noise_moment_ = array();  // P_N
  Array mean_noise_ = array();    // lambda_N, averaged
  Array noise_mean_ = array();    // of the normalised noise magnitude
  Array quiet_mean_ = array();    // mu_1
  Array u_ = array();
  Array v_times_moment_ = array();
  Array mirrored_ = array();  // 1 where a and b are swapped, so that the root is 1 - t
  detail::WorkSpace<T> work_{layout_.bins()};

 public:
  Array normaliser = array();   ///< 1 / sqrt(P_S)
  Array noise_rate = array();   ///< 1 / lambda_N_alpha
  Array quiet_scale = array();  ///< lambda_1
  Array loud_scale = array();   ///< lambda_2
  Array loud_weight = array();  ///< pi_2
};

}  // namespace quell::inline QUELL_ISA
