#pragma once

#include <algorithm>

#include "quell/core/processor.hpp"
#include "quell/statistics/clatter_level.hpp"
#include "quell/statistics/speech_band.hpp"

namespace quell::inline QUELL_ISA {

/// Gives the first instant of a sound in a pause the benefit of the doubt, since no live estimator can yet tell the
/// burst of a "p" from a tap. The sound must stand over all that has lately proved to be noise, and be faint enough
/// for a consonant.
template <std::floating_point T>
class OnsetGuard : public Stage<T, Field::noise_psd | Field::speech_probability | Field::gain, Field::gain> {
 public:
  explicit OnsetGuard(const FrameLayout& layout)
      : OnsetGuard::Stage(layout),
        band_(layout, std::min(7500.0, 0.47 * layout.sample_rate())),  // the noise estimate can dip at half the rate
        clatter_(layout, onset_ms),
        talker_fall_(static_cast<T>(db_to_power(-layout.hop_ms() / 1000))) {}

  void process(Frame<T>& frame) noexcept {
    const double hop_ms = this->layout().hop_ms();
    since_calm_ms_ = frame.is_steady_noise ? 0 : since_calm_ms_ + hop_ms;
    speech_ms_ = frame.speech_probability[0] > T(0.5) ? speech_ms_ + hop_ms : 0;
    pause_ms_ = speech_ms_ >= least_speech_ms ? 0 : pause_ms_ + hop_ms;
    if (pause_ms_ == 0) return follow_talker(frame);

    const T rejected = band_.mean([&](auto k) { return rise(frame, k) * square(1 - frame.gain[k]); });
    clatter_.add(rejected);
    if (pause_ms_ > least_pause_ms && is_new_sound(frame, rejected)) let_through(frame, trust(frame, rejected));
  }

  void reset() noexcept {
    clatter_.reset();
    since_calm_ms_ = unlimited;
    speech_ms_ = pause_ms_ = 0;
    talker_ = 0;
  }

 private:
  static constexpr double onset_ms = 64;
  static constexpr double least_speech_ms = 45;
  static constexpr double least_pause_ms = 200;
  static constexpr T bang_rise = 300;            // 25 dB
  static constexpr T consonant_share = T(0.01);  // of the power of the talker's peaks

  static Pack<T> rise(const Frame<T>& frame, PackIndex<T> k) noexcept {
    return ratio(frame.periodogram[k], frame.noise_psd[k]);
  }

  void follow_talker(const Frame<T>& frame) noexcept {
    clatter_.clear_suspects();
    if (frame.speech_probability[0] < T(0.9)) return;
    talker_ = std::max(talker_fall_ * talker_, band_.mean([&](auto k) { return frame.periodogram[k]; }));
  }

  /// Out of steady noise a smaller rise will do, and the part that the gain keeps counts too.
  bool is_new_sound(const Frame<T>& frame, T rejected) const noexcept {
    if (clatter_.excess(rejected) > 3.2) return true;
    return since_calm_ms_ <= onset_ms &&
           clatter_.excess(band_.mean([&](auto k) { return min(rise(frame, k), 100); })) > 2;
  }

  /// From 0 to 1. The louder a sound is than a consonant can be, the quieter it comes out.
  T trust(const Frame<T>& frame, T rejected) const noexcept {
    const T against_noise =
        std::clamp(3 * frame.speech_probability[0] - T(0.3), bang_rise / std::max(rejected, bang_rise), T(1));
    if (talker_ == 0) return against_noise;
    const T power = band_.mean([&](auto k) { return frame.periodogram[k] * square(1 - frame.gain[k]); });
    return against_noise * power > consonant_share * talker_ ? consonant_share * talker_ / power : against_noise;
  }

  void let_through(Frame<T>& frame, Pack<T> most) const noexcept {
    for (const auto k : packs(frame.gain)) frame.gain[k] = max(frame.gain[k], most * (1 - 2 / rise(frame, k)));
  }

  detail::SpeechBand<T> band_;
  detail::ClatterLevel clatter_;
  T talker_fall_;
  T talker_ = 0;
  double since_calm_ms_ = unlimited;
  double speech_ms_ = 0;
  double pause_ms_ = 0;
};

}  // namespace quell::inline QUELL_ISA
