#pragma once

// The steps of the WMM paper's Algorithm 1, which its whole-recording estimator shares. Each step reads what the steps
// with lower numbers have set. wmm.hpp puts them together.

#include "quell/prior_snr/wmm/cardano.hpp"
#include "quell/prior_snr/wmm/wmm_equations.hpp"

namespace quell::inline QUELL_ISA {

/// The Weibull mixture model: the parameters of every bin, by the paper's symbols. WmmSnr and WmmFit fill it in.
template <std::floating_point T>
struct WmmModel {
  WmmModel(const FrameLayout& frames, const WmmOptions& options) : layout(frames), equations(options) {}

  FrameLayout layout;
  WmmEquations<T> equations;
  PaddedArray<T> p_s{layout.bins(), 1};
  PaddedArray<T> normaliser{layout.bins(), 1};       ///< 1 / sqrt(P_S)
  PaddedArray<T> noise_magnitude{layout.bins(), 1};  ///< lambda_N^(alpha / 2), of the averaged noise
  PaddedArray<T> lambda_n_alpha{layout.bins(), 1};
  PaddedArray<T> mu_1{layout.bins(), 1};
  PaddedArray<T> lambda_1{layout.bins(), 1};
  PaddedArray<T> lambda_2{layout.bins(), 1};
  PaddedArray<T> pi_2{layout.bins(), T(0.5)};
  PaddedArray<T> k_2_over_k_1{layout.bins(), 1};
};

namespace detail::wmm {

/// The time averages of equations 26 to 28.
template <std::floating_point T>
struct Averages {
  explicit Averages(Index bins) : p_y(bins, 1), p_n(bins, 1), lambda_n(bins, 1), peak_cap(bins, 1) {}

  /// `magnitude` is the frame's |Y|^alpha, and `weight` the paper's 1 / l. The noise changes slowly, so it may be
  /// sampled: `noise_frames` is how many frames this one stands for, or 0 to leave the noise as it is.
  void add(const WmmEquations<T> equations, const Frame<T>& frame, const Bins<T>& magnitude, double weight,
           Index noise_frames) noexcept {
    if (noise_frames > 0) {
      const auto smoothing = static_cast<T>(std::max(1 - static_cast<double>(noise_frames) * weight, 0.0));
      for (const auto k : packs(p_n)) {
        const auto noise_magnitude = pow(frame.noise_psd[k], equations.alpha() / 2);
        p_n[k] = blend(p_n[k], equations.noise_moment(noise_magnitude), smoothing);  // (27)
        lambda_n[k] = blend(lambda_n[k], frame.noise_psd[k], smoothing);             // (28)
        peak_cap[k] = equations.peak_cap(noise_magnitude);
      }
    }
    const auto smoothing = static_cast<T>(1 - weight);
    for (const auto k : packs(p_y)) p_y[k] = blend(p_y[k], square(capped(k, magnitude)), smoothing);  // (26)
  }

  /// A magnitude as the statistics see it.
  QUELL_INLINE Pack<T> capped(PackIndex<T> k, const Bins<T>& magnitude) const noexcept {
    return min(magnitude[k], peak_cap[k]);
  }

  PaddedArray<T> p_y;
  PaddedArray<T> p_n;
  PaddedArray<T> lambda_n;
  PaddedArray<T> peak_cap;
};

/// Step 1: P_S (25).
template <class T>
void estimate_speech_power(WmmModel<T>& model, const Averages<T>& averages) noexcept {
  for (const auto k : packs(model.p_s)) {
    model.p_s[k] = model.equations.p_s(averages.p_y[k], averages.p_n[k]);
    model.normaliser[k] = 1 / sqrt(model.p_s[k]);
  }
}

/// Step 2: lambda_N_alpha (10). Y_alpha (6) is a single product, so it is formed where it is used.
template <class T>
void fit_noise(WmmModel<T>& model, const Averages<T>& averages) noexcept {
  raise_to_power(averages.lambda_n, model.equations.alpha() / 2, model.noise_magnitude);
  for (const auto k : packs(model.p_s))
    model.lambda_n_alpha[k] = model.equations.lambda_n_alpha(averages.lambda_n[k], model.p_s[k]);
}

/// Step 3, first half: lambda_1 (19, 20).
template <class T>
void fit_quiet_component(WmmModel<T>& model) noexcept {
  const T root_mean_p_s = std::sqrt(mean(model.p_s));
  for (const auto k : packs(model.p_s)) {
    model.mu_1[k] = model.equations.mu_1(model.noise_magnitude[k], root_mean_p_s);
    model.lambda_1[k] = model.equations.lambda_1(model.mu_1[k]);
  }
}

/// Step 3, second half, is EM. This is what it takes from a noisy magnitude: S_alpha^(2 / beta), by (6) and (23).
template <class T>
QUELL_INLINE Pack<T> speech_statistic(const WmmModel<T>& model, PackIndex<T> k, Pack<T> magnitude) noexcept {
  const WmmEquations<T>& equations = model.equations;
  const auto y_alpha = equations.y_alpha(magnitude, model.normaliser[k]);
  return equations.statistic(equations.s_alpha(y_alpha, model.noise_magnitude[k], model.normaliser[k], model.mu_1[k]));
}

/// Step 4: the weights (24), and with them the constants of (17).
template <class T>
void adjust_weights(WmmModel<T>& model) noexcept {
  for (const auto k : packs(model.pi_2)) model.pi_2[k] = model.equations.pi_2(model.mu_1[k], model.lambda_2[k]);
  for (const auto k : packs(model.pi_2))
    model.k_2_over_k_1[k] = model.equations.k_2_over_k_1(model.pi_2[k], model.lambda_1[k], model.lambda_2[k]);
}

/// Step 5: the maximum a posteriori estimate of the speech (17). Its arrays are only room to work in.
template <std::floating_point T>
class MapEstimator {
 public:
  explicit MapEstimator(Index bins) : a_(bins), b_(bins), cubic_(bins), s_over_y_(bins), speech_magnitude_(bins) {}

  /// Gives S_MAP sqrt(P_S), the estimate of |S|^alpha, from the frame's |Y|^alpha. It lasts until the next call.
  const Bins<T>& speech_magnitude(const WmmModel<T>& model, const Bins<T>& magnitude) noexcept {
    for (const auto k : packs(magnitude)) {
      const auto y_squared = square(min(model.equations.y_alpha(magnitude[k], model.normaliser[k]), 1e6));
      a_[k] = y_squared / model.lambda_n_alpha[k];
      b_[k] = y_squared * model.k_2_over_k_1[k];
    }
    cubic_.solve(a_, b_, s_over_y_);
    for (const auto k : packs(magnitude)) speech_magnitude_[k] = s_over_y_[k] * magnitude[k];
    return speech_magnitude_;
  }

 private:
  PaddedArray<T> a_;
  PaddedArray<T> b_;
  WmmCubic<T> cubic_;
  PaddedArray<T> s_over_y_;
  PaddedArray<T> speech_magnitude_;
};

/// Step 6: xi (18).
template <class T>
void set_prior_snr(const WmmEquations<T> equations, const Bins<T>& speech_magnitude, Frame<T>& frame) noexcept {
  for (const auto k : packs(speech_magnitude))
    frame.prior_snr[k] = equations.xi(speech_magnitude[k], frame.noise_psd[k]);
}

}  // namespace detail::wmm
}  // namespace quell::inline QUELL_ISA
