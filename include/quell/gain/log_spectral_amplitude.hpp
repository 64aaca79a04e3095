#pragma once

#include "quell/core/processor.hpp"

namespace quell::inline QUELL_ISA {

/// The gain with the least mean squared error in log amplitude (Ephraim and Malah 1985), capped at 1:
/// G = w exp(E1(v) / 2), with w = xi / (1 + xi) and v = w gamma.
///
/// G^2 is w / gamma times v exp(E1(v)), which is v plus a small smooth rest. A fit to that rest keeps G within 1e-4.
template <std::floating_point T>
class LogSpectralAmplitudeGain : public Stage<T, Field::noise_psd | Field::prior_snr, Field::gain> {
 public:
  using LogSpectralAmplitudeGain::Stage::Stage;

  void process(Frame<T>& frame) noexcept {
    for (const auto k : packs(frame.gain)) {
      const auto w = frame.prior_snr[k] / (1 + frame.prior_snr[k]);
      const auto gamma = ratio(frame.periodogram[k], frame.noise_psd[k]);
      const auto root = polynomial(min(w * gamma, 30), 1.33458138, 0.520249853, 0.143474364, 0.0150043729, 0.005615032);
      frame.gain[k] = sqrt(min(w * (w + 1 / (gamma * square(root))), 1));
    }
  }
};

}  // namespace quell::inline QUELL_ISA
