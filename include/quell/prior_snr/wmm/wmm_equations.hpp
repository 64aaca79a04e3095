#pragma once

#include <algorithm>
#include <cmath>
#include <numbers>

#include "quell/core/frame.hpp"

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

/// The equations of Chinaev, Heitkaemper and Haeb-Umbach, "A Priori SNR Estimation Using Weibull Mixture Model" (2016),
/// with the paper's numbers and symbols. Each is a function of its arguments and the options alone.
///
/// A "magnitude" is |Y|^alpha. Component 1 of the speech is the quiet one, and component 2 the loud one. The bounds
/// that carry no comment only keep float finite and normal.
template <std::floating_point T>
class WmmEquations {
 public:
  explicit WmmEquations(const WmmOptions& options) : options_(checked(options)) {}

  T alpha() const noexcept { return alpha_; }

  /// Equation 6: Y_alpha.
  QUELL_INLINE static Pack<T> y_alpha(Pack<T> magnitude, Pack<T> normaliser) noexcept { return magnitude * normaliser; }

  /// Equation 10, whose root is read as an alpha-th one: only then is the result independent of the level.
  QUELL_INLINE Pack<T> lambda_n_alpha(Pack<T> lambda_n, Pack<T> p_s) const noexcept {
    return ratio(lambda_n, pow(p_s, 1 / alpha_));
  }

  /// Equation 17 needs no more of the speech's mixture than this.
  QUELL_INLINE static Pack<T> k_2_over_k_1(Pack<T> pi_2, Pack<T> lambda_1, Pack<T> lambda_2) noexcept {
    const auto scale_ratio = ratio(lambda_2, lambda_1);
    const auto quiet_term = (1 - pi_2) * scale_ratio;  // of K_1 lambda_2
    return min((quiet_term * scale_ratio + pi_2) / ((quiet_term + pi_2) * lambda_2), 1e18);
  }

  /// Equation 18, floored at xi_min. `speech_magnitude` is S_MAP sqrt(P_S).
  QUELL_INLINE Pack<T> xi(Pack<T> speech_magnitude, Pack<T> lambda_n) const noexcept {
    return max(ratio(pow(speech_magnitude, 2 / alpha_), lambda_n), xi_min_);
  }

  /// Equation 19. `noise_magnitude` is lambda_N^(alpha / 2), and the mean of P_S is over all bins.
  QUELL_INLINE Pack<T> mu_1(Pack<T> noise_magnitude, T root_mean_p_s) const noexcept {
    return noise_magnitude * (xi_min_magnitude_ / root_mean_p_s);
  }

  /// Equation 20.
  QUELL_INLINE Pack<T> lambda_1(Pack<T> mu_1) const noexcept { return pow(mu_1 * (1 / gamma_half_beta_), 2 / beta_); }

  /// S_alpha^(2 / beta), the form in which equations 21, 22 and 29 take the speech. In a component its mean is lambda.
  QUELL_INLINE Pack<T> statistic(Pack<T> s_alpha) const noexcept { return pow(s_alpha, 2 / beta_); }

  /// Equation 22, from the odds, since the densities themselves underflow.
  QUELL_INLINE static Pack<T> gamma_2(Pack<T> statistic, Pack<T> pi_2, Pack<T> lambda_1, Pack<T> lambda_2) noexcept {
    const auto scale_ratio = ratio(lambda_2, lambda_1);
    const auto exponent = min(statistic / lambda_2, 1e20) * (1 - scale_ratio);
    const auto density_ratio = scale_ratio * exp2(clamp(exponent * std::numbers::log2e, -50, 30));
    return max(pi_2 / (pi_2 + (1 - pi_2) * density_ratio), 1e-12);
  }

  /// Equation 23. `normaliser` is 1 / sqrt(P_S).
  QUELL_INLINE Pack<T> s_alpha(Pack<T> y_alpha, Pack<T> noise_magnitude, Pack<T> normaliser,
                               Pack<T> mu_1) const noexcept {
    return max(y_alpha - noise_magnitude * normaliser * gamma_half_alpha_, mu_1);
  }

  /// Equation 24, which gives the normalised speech unit power. On real audio it leaves [0, 1], so it is clamped.
  QUELL_INLINE Pack<T> pi_2(Pack<T> mu_1, Pack<T> lambda_2) const noexcept {
    const auto quiet_power = square(mu_1 * (1 / gamma_half_beta_));  // lambda_1^beta, by equation 20
    const auto gap = pow(lambda_2, beta_) - quiet_power;
    return clamp((1 / gamma_beta_ - quiet_power) / select(abs(gap) < 1e-30, 1e-30, gap), 1e-3, 1 - 1e-3);
  }

  /// Equation 25.
  QUELL_INLINE Pack<T> p_s(Pack<T> p_y, Pack<T> p_n) const noexcept {
    return max(p_y - p_n, max(xi_min_magnitude_ * xi_min_magnitude_ * p_n, 1e-36));
  }

  /// What equation 27 averages into P_N. `noise_magnitude` is of this frame's lambda_N.
  QUELL_INLINE Pack<T> noise_moment(Pack<T> noise_magnitude) const noexcept {
    return square(noise_magnitude) * gamma_alpha_;
  }

  /// Not in the paper: the largest magnitude that the statistics see.
  QUELL_INLINE Pack<T> peak_cap(Pack<T> noise_magnitude) const noexcept { return peak_cap_ * noise_magnitude; }

 private:
  static WmmOptions checked(const WmmOptions& options) {
    detail::require_within(options.alpha, 0.2, 1.25, "alpha must be from 0.2 to 1.25");
    detail::require_within(options.beta, 1, 6, "beta must be from 1 to 6");
    detail::require_within(options.memory_ms, 100, unlimited, "memory_ms must be 100 or more");
    detail::require_within(options.peak_cap_db, 10, unlimited, "peak_cap_db must be 10 or more");
    detail::require_within(options.update_ms, 0, 100, "update_ms must be from 0 to 100");
    return options;
  }
  static T gamma_of_one_plus(double x) noexcept { return static_cast<T>(std::tgamma(x + 1)); }

  WmmOptions options_;
  T alpha_ = static_cast<T>(options_.alpha);
  T beta_ = static_cast<T>(options_.beta);
  T xi_min_ = detail::snr_floor<T>(options_.min_snr_db);
  T xi_min_magnitude_ = std::pow(xi_min_, alpha_ / 2);
  T peak_cap_ = static_cast<T>(db_to_power(options_.alpha / 2 * std::min(options_.peak_cap_db, 120.0)));
  T gamma_alpha_ = gamma_of_one_plus(options_.alpha);
  T gamma_half_alpha_ = gamma_of_one_plus(options_.alpha / 2);
  T gamma_beta_ = gamma_of_one_plus(options_.beta);
  T gamma_half_beta_ = gamma_of_one_plus(options_.beta / 2);
};

}  // namespace quell::inline QUELL_ISA
