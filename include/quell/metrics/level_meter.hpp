#pragma once

#include <algorithm>
#include <cmath>

#include "quell/core/processor.hpp"
#include "quell/detail/shared_value.hpp"

namespace quell::inline QUELL_ISA {

struct LevelMeterOptions {
  /// An earlier stage fills `speech_probability` with the chance that the whole frame holds speech. Otherwise the meter
  /// judges by how far the frame lies over the noise.
  bool chain_detects_speech = false;
};

/// Publishes Levels for a display. It comes after AttenuationLimit, and changes nothing.
template <std::floating_point T>
class LevelMeter : public Stage<T, Field::noise_psd | Field::speech_power, Field::none> {
 public:
  static constexpr Levels silence{.speech_probability = 0, .snr_db = -60, .noise_dbfs = -200};

  explicit LevelMeter(const FrameLayout& layout, const LevelMeterOptions& options = {})
      : LevelMeter::Stage(layout),
        options_(options),
        speech_bins_(layout.bins_up_to(4000)),
        keep_(static_cast<T>(layout.keep(100))) {}

  void process(Frame<T>& frame) noexcept {
    const T noise = mean_over_spectrum(this->layout(), frame.noise_psd);
    const T speech = mean_over_spectrum(this->layout(), frame.speech_power);
    snr_ = keep_ * snr_ + (1 - keep_) * std::clamp(speech / noise, T(1e-6), T(1e12));
    publish(speech_probability(frame), noise);
  }

  void on_silence(Frame<T>& frame) noexcept {
    snr_ = 0;
    publish(0, mean_over_spectrum(this->layout(), frame.periodogram));
  }

  void reset() noexcept {
    snr_ = 0;
    publish(0, 0);
  }

  /// Safe from any thread while audio runs.
  Levels levels() const noexcept {
    return {.speech_probability = shared_probability_.get(),
            .snr_db = power_to_db(std::max<double>(shared_snr_.get(), 1e-6)),
            .noise_dbfs = power_to_db(std::max<double>(shared_noise_.get(), 1e-20))};
  }

 private:
  T speech_probability(const Frame<T>& frame) const noexcept {
    if (options_.chain_detects_speech) return frame.speech_probability[0];
    const T posterior_snr =
        mean<T>(speech_bins_, [&](auto k) { return min(frame.periodogram[k] / frame.noise_psd[k], 10); });
    return 1 / (1 + std::exp(8 * (T(1.6) - posterior_snr)));  // noise alone gives a mean near 1
  }

  void publish(T probability, T noise) noexcept {
    shared_probability_.set(static_cast<float>(probability));
    shared_snr_.set(static_cast<float>(snr_));
    shared_noise_.set(static_cast<float>(noise));
  }

  LevelMeterOptions options_;
  Index speech_bins_;
  T keep_;
  T snr_ = 0;
  detail::SharedValue shared_probability_;
  detail::SharedValue shared_snr_;
  detail::SharedValue shared_noise_;
};

}  // namespace quell::inline QUELL_ISA
