#pragma once

#include <algorithm>

#include "quell/core/processor.hpp"
#include "quell/statistics/speech_band.hpp"

namespace quell::inline QUELL_ISA {

/// Gives the first instant of a sound the benefit of the doubt, since no live estimator can yet tell the burst of a
/// "p" from a tap. It does so only out of steady noise, and not for a bang that is unlike speech. If no speech
/// follows, the sound was a tap and more will come, so the guard rests for a while.
template <std::floating_point T>
class OnsetGuard : public Stage<T, Field::noise_psd | Field::speech_probability | Field::gain, Field::gain> {
 public:
  explicit OnsetGuard(const FrameLayout& layout) : OnsetGuard::Stage(layout), band_(layout, 8000) {}

  void process(Frame<T>& frame) noexcept {
    const double hop_ms = this->layout().hop_ms();
    since_calm_ms_ = frame.is_steady_noise ? 0 : since_calm_ms_ + hop_ms;
    since_onset_ms_ += hop_ms;
    since_tap_ms_ += hop_ms;
    if (awaits_speech_) {
      await_speech(frame.speech_probability[0] * hop_ms);
    } else if (since_calm_ms_ < onset_ms && rise(frame, 100) > least_rise) {
      awaits_speech_ = true;
      since_onset_ms_ = speech_ms_ = 0;
    }
    if (since_onset_ms_ < onset_ms && since_tap_ms_ > rest_ms) let_through(frame);
  }

  void reset() noexcept {
    since_calm_ms_ = since_onset_ms_ = since_tap_ms_ = unlimited;
    awaits_speech_ = false;
  }

 private:
  static constexpr double onset_ms = 45;
  static constexpr double patience_ms = 600;
  static constexpr double least_speech_ms = 100;
  static constexpr double rest_ms = 10000;
  static constexpr T least_rise = T(2.5);
  static constexpr T bang_rise = 300;  // 25 dB

  /// Over the noise, with no bin counting for more than `most`: one whose noise estimate has dipped is no sound.
  T rise(const Frame<T>& frame, T most) const noexcept {
    return band_.mean([&](auto k) { return min(ratio(frame.periodogram[k], frame.noise_psd[k]), most); });
  }

  void await_speech(double latest_speech_ms) noexcept {
    speech_ms_ += latest_speech_ms;
    if (since_onset_ms_ > patience_ms) since_tap_ms_ = 0;
    awaits_speech_ = speech_ms_ < least_speech_ms && since_onset_ms_ <= patience_ms;
  }

  void let_through(Frame<T>& frame) const noexcept {
    const T trust = std::max(bang_rise / rise(frame, T(1e9)), 3 * frame.speech_probability[0] - T(0.3));
    const Pack<T> most = std::min<T>(trust, 1);
    for (const auto k : packs(frame.gain)) {
      const Pack<T> sound_share = 1 - 2 * ratio(frame.noise_psd[k], frame.periodogram[k]);
      frame.gain[k] = max(frame.gain[k], most * sound_share);
    }
  }

  detail::SpeechBand<T> band_;
  double since_calm_ms_ = unlimited;
  double since_onset_ms_ = unlimited;
  double since_tap_ms_ = unlimited;
  double speech_ms_ = 0;
  bool awaits_speech_ = false;
};

}  // namespace quell::inline QUELL_ISA
