#pragma once

#include <cmath>

#include "quell/core/processor.hpp"

namespace quell::inline QUELL_ISA {

struct HighPassOptions {
  /// Where the gain is one half.
  double cutoff_hz = 42;
};

/// Turns down DC and rumble, which change too fast for a noise tracker and lie below any voice. It is a gain, not a
/// filter before the STFT, so it shifts no phase and the attenuation limit covers it.
template <std::floating_point T>
class HighPass : public Stage<T, Field::gain, Field::gain> {
 public:
  explicit HighPass(const FrameLayout& layout, const HighPassOptions& options = {})
      : HighPass::Stage(layout), response_(bins_affected(layout, options), 1) {
    for (Index bin = 0; bin < response_.size(); ++bin) {
      const double rise = std::pow(layout.frequency_hz(bin) / options.cutoff_hz, 8);
      response_[bin] = static_cast<T>(rise / (1 + rise));
    }
  }

  void process(Frame<T>& frame) noexcept {
    for (const auto k : packs(response_)) frame.gain[k] = frame.gain[k] * response_[k];
  }

 private:
  static Index bins_affected(const FrameLayout& layout, const HighPassOptions& options) {
    detail::require_within(options.cutoff_hz, 1, 1000, "cutoff_hz must be from 1 to 1000");
    return layout.bins_up_to(3 * options.cutoff_hz);
  }

  PaddedArray<T> response_;
};

}  // namespace quell::inline QUELL_ISA
