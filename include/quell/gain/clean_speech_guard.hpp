#pragma once

#include <algorithm>

#include "quell/core/processor.hpp"
#include "quell/core/speech_band.hpp"

namespace quell {

struct CleanSpeechGuardOptions {
  /// From this SNR, of the speech's peaks over the noise, the input passes unchanged.
  double clean_snr_db = 43;
  /// How many dB of attenuation each dB less allows.
  double slope = 2.3;
  /// How long a peak is remembered.
  double memory_ms = 8000;
};

/// Leaves clean speech alone. In a good recording the faintest sounds are breath and the ends of words, and taking them
/// for noise does more harm than the noise did. So the gain gets a floor that rises with the long-term SNR.
template <std::floating_point T>
class CleanSpeechGuard : public Stage<T, Field::noise_psd | Field::gain, Field::gain> {
 public:
  explicit CleanSpeechGuard(const FrameLayout& layout, const CleanSpeechGuardOptions& options = {})
      : CleanSpeechGuard::Stage(layout),
        options_(options),
        band_(layout),
        attack_(layout.keep(attack_ms)),
        release_(layout.keep(options.memory_ms)) {
    detail::require_within(options.clean_snr_db, 0, 100, "clean_snr_db must be from 0 to 100");
    detail::require_within(options.slope, 0, 100, "slope must be from 0 to 100");
    detail::require_within(options.memory_ms, 0, unlimited, "memory_ms must be 0 or more");
  }

  void process(Frame<T>& frame) noexcept {
    const double noise = band_.mean([&](auto k) { return frame.noise_psd[k]; });
    const double power = band_.mean([&](auto k) { return frame.periodogram[k]; });
    // The bound lets the loudest bang be forgotten in some seconds.
    peak_ = std::min(std::max(release_ * peak_, attack_ * peak_ + (1 - attack_) * power), 1e6 * noise);
    const double floor_db = options_.slope * (detail::power_to_db(peak_ / noise) - options_.clean_snr_db);
    if (floor_db < -100) return;
    const Pack<T> floor = detail::db_to_amplitude(std::min(floor_db, 0.0));
    for (const auto k : packs(frame.gain)) frame.gain[k] = max(frame.gain[k], floor);
  }

  void reset() noexcept { peak_ = 0; }

 private:
  static constexpr double attack_ms = 45;

  CleanSpeechGuardOptions options_;
  detail::SpeechBand<T> band_;
  double attack_;
  double release_;
  double peak_ = 0;
};

}  // namespace quell
