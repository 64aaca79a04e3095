#pragma once

#include <algorithm>
#include <cmath>

#include "quell/core/processor.hpp"
#include "quell/core/speech_band.hpp"

namespace quell {

struct SpeechSpectrumOptions {
  /// How far the prior counts: the power to which its ratio is raised.
  double strength = 0.3;
  /// Average speech is flat between these two, and falls by the slopes below and above, as far as 8 kHz.
  double low_hz = 150;
  double high_hz = 1000;
  double low_db_per_octave = 18;
  double high_db_per_octave = 9;
};

/// Brings in what is known before any frame is seen: the shape of average speech. Where the noise is weak for that
/// shape, a rise in power is more likely speech than where the noise is strong. So the a priori SNR is scaled by the
/// ratio of the two shapes, each taken relative to its level in the speech band.
template <std::floating_point T>
class SpeechSpectrumPrior : public Stage<T, Field::noise_psd | Field::prior_snr, Field::prior_snr> {
 public:
  explicit SpeechSpectrumPrior(const FrameLayout& layout, const SpeechSpectrumOptions& options = {})
      : SpeechSpectrumPrior::Stage(layout),
        strength_(static_cast<T>(options.strength)),
        band_(layout),
        speech_(layout.bins()) {
    detail::require_within(options.strength, 0, 1, "strength must be from 0 to 1");
    for (const double hz : {options.low_hz, options.high_hz})
      detail::require_within(hz, 1, 8000, "a corner must be from 1 to 8000 Hz");
    detail::require_weights({options.low_db_per_octave, options.high_db_per_octave});
    for (const auto k : packs(speech_)) {
      const auto hz = clamp(detail::bin_numbers(k) * layout.bin_width_hz(), 30, 8000);
      const auto fall_db = options.low_db_per_octave * max(log2(options.low_hz / hz), 0) +
                           options.high_db_per_octave * log2(1 + square(hz / options.high_hz)) / 2;
      speech_[k] = exp2(max(-detail::octaves_per_db * fall_db, -40));
    }
  }

  void process(Frame<T>& frame) noexcept {
    const T noise_level = band_.mean([&](auto k) { return frame.noise_psd[k]; });
    for (const auto k : packs(speech_)) {
      const auto noise_shape = clamp(frame.noise_psd[k] / noise_level, 1e-4, 100);
      frame.prior_snr[k] = frame.prior_snr[k] * pow(speech_[k] / noise_shape, strength_);
    }
  }

 private:
  T strength_;
  detail::SpeechBand<T> band_;
  detail::PaddedArray<T> speech_;
};

}  // namespace quell
