#pragma once

#include <algorithm>
#include <cmath>

#include "quell/core/processor.hpp"
#include "quell/detail/shared_value.hpp"

namespace quell {

/// What a chain makes of its input just now.
struct Levels {
  /// That the latest frame holds speech, from 0 to 1.
  double speech_probability;
  /// Enhanced power over noise power in about the last 100 ms, from -60 to 120.
  double snr_db;
  /// The noise's mean square in dB, at least -200.
  double noise_dbfs;
};

/// Publishes Levels for a display. It comes after AttenuationLimit, and changes nothing.
template <std::floating_point T>
class LevelMeter : public Stage<T, Field::noise_psd | Field::enhanced_power, Field::none> {
 public:
  explicit LevelMeter(const FrameLayout& layout)
      : LevelMeter::Stage(layout), speech_bins_(layout.bins_up_to(4000)), keep_(static_cast<T>(layout.keep(100))) {}

  void process(Frame<T>& frame) noexcept {
    const T noise = mean_over_spectrum(this->layout(), frame.noise_psd);
    const T speech = mean_over_spectrum(this->layout(), frame.enhanced_power);
    snr_ = keep_ * snr_ + (1 - keep_) * std::clamp(speech / noise, T(1e-6), T(1e12));
    const T excess =
        detail::mean<T>(speech_bins_, [&](auto k) { return min(frame.periodogram[k] / frame.noise_psd[k], 10); });
    publish(excess, noise);
  }

  void on_silence() noexcept { reset(); }

  void reset() noexcept {
    snr_ = 0;
    publish(0, 0);
  }

  /// Safe from any thread while audio runs.
  Levels levels() const noexcept {
    // Noise alone gives a mean posterior SNR near 1.
    return {.speech_probability = 1 / (1 + std::exp(8 * (1.6 - shared_excess_.get()))),
            .snr_db = detail::power_to_db(std::max<double>(shared_snr_.get(), 1e-6)),
            .noise_dbfs = detail::power_to_db(std::max<double>(shared_noise_.get(), 1e-20))};
  }

 private:
  void publish(T excess, T noise) noexcept {
    shared_excess_.set(static_cast<float>(excess));
    shared_snr_.set(static_cast<float>(snr_));
    shared_noise_.set(static_cast<float>(noise));
  }

  Index speech_bins_;
  T keep_;
  T snr_ = 0;
  detail::SharedValue shared_excess_;
  detail::SharedValue shared_snr_;
  detail::SharedValue shared_noise_;
};

}  // namespace quell
