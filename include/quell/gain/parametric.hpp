#pragma once

#include "quell/core/processor.hpp"
#include "quell/detail/work_space.hpp"

namespace quell::inline QUELL_ISA {

struct ParametricGainOptions {
  double prior_exponent = 1.12;       ///< a
  double posterior_exponent = -0.44;  ///< b
  double offset_db = -1.6;            ///< c
  double gain_exponent = 0.435;       ///< p
};

/// G = (x / (1 + x))^p, with x = c xi^a gamma^b.
///
/// With a = p = 1 and b = 0 this is the Wiener gain. A negative b cuts a peak of the noise more than a dip, as the
/// log-spectral amplitude gain does, and so evens out what is left. A small p makes a gentle slope, so that errors in
/// xi do not make the voice flutter.
template <std::floating_point T>
class ParametricGain : public Stage<T, Field::noise_psd | Field::prior_snr, Field::gain> {
 public:
  explicit ParametricGain(const FrameLayout& layout, const ParametricGainOptions& options = {})
      : ParametricGain::Stage(layout), options_(options) {
    detail::require_weights({options.prior_exponent, options.posterior_exponent, options.offset_db});
    detail::require_within(options.gain_exponent, 0, 1, "gain_exponent must be from 0 to 1");
  }

  void process(Frame<T>& frame) noexcept {
    const Pack<T> a = options_.prior_exponent;
    const Pack<T> b = options_.posterior_exponent;
    const Pack<T> log_c = options_.offset_db * octaves_per_db;
    auto log_x = log_x_.borrow();
    auto base = base_.borrow();  // 1 + 1 / x
    for (const auto k : packs(log_x)) {
      const auto gamma = ratio(frame.periodogram[k], frame.noise_psd[k]) + 0.15;  // so that a deep dip is not raised
      log_x[k] = log_c + a * log2(max(frame.prior_snr[k], 1e-12)) + b * log2(gamma);
    }
    for (const auto k : packs(log_x)) base[k] = 1 + exp2(min(0 - log_x[k], 40));
    raise_to_power(base, static_cast<T>(-options_.gain_exponent), frame.gain);
    for (const auto k : packs(log_x)) frame.gain[k] = min(frame.gain[k], 1);
  }

 private:
  ParametricGainOptions options_;
  detail::WorkSpace<T> log_x_{this->layout().bins()};
  detail::WorkSpace<T> base_{this->layout().bins()};
};

}  // namespace quell::inline QUELL_ISA
