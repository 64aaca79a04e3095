#pragma once

#include "quell/core/processor.hpp"

namespace quell::inline QUELL_ISA {

/// xi / (1 + xi): the gain with the least mean squared error in the spectrum.
template <std::floating_point T>
class WienerGain : public Stage<T, Field::prior_snr, Field::gain> {
 public:
  using WienerGain::Stage::Stage;

  void process(Frame<T>& frame) noexcept {
    for (const auto k : packs(frame.gain)) frame.gain[k] = frame.prior_snr[k] / (1 + frame.prior_snr[k]);
  }
};

}  // namespace quell::inline QUELL_ISA
