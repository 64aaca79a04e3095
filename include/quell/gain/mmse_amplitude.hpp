#pragma once

#include "quell/core/processor.hpp"

namespace quell::inline QUELL_ISA {

/// The gain with the least mean squared error in amplitude (Ephraim and Malah 1984), capped at 1:
/// G = sqrt(pi v) / (2 gamma) exp(-v / 2) ((1 + v) I0(v / 2) + v I1(v / 2)), with w = xi / (1 + xi) and v = w gamma.
///
/// G^2 is w / gamma times v plus a rest between 1/2 and pi/4. A fit to that rest keeps G within 1e-4.
template <std::floating_point T>
class MmseAmplitudeGain : public Stage<T, Field::noise_psd | Field::prior_snr, Field::gain> {
 public:
  using MmseAmplitudeGain::Stage::Stage;

  void process(Frame<T>& frame) noexcept {
    for (const auto k : packs(frame.gain)) {
      const auto w = frame.prior_snr[k] / (1 + frame.prior_snr[k]);
      const auto gamma = ratio(frame.periodogram[k], frame.noise_psd[k]);
      const auto rest = polynomial(1 / (1 + w * gamma), 0.5074596532, -0.04594105362, 1.304471005, -1.82003582,
                                   1.082057091, -0.2425432401);
      frame.gain[k] = sqrt(min(w * (w + rest / gamma), 1));
    }
  }
};

}  // namespace quell::inline QUELL_ISA
