#pragma once

#include <algorithm>

#include "quell/core/processor.hpp"
#include "quell/statistics/talker_level.hpp"

namespace quell::inline QUELL_ISA {

struct CleanSpeechGuardOptions {
  /// From this SNR, of the speech's peaks over the noise, the input passes unchanged.
  double clean_snr_db = 42.7;
  /// How many dB of attenuation each dB less allows.
  double slope = 1.5;
  /// Takes the peaks over the frame itself, not over the noise. Then breath is spared, but not typing in a quiet room.
  bool only_faint_sounds = false;
};

/// Leaves clean speech alone. In a good recording the faintest sounds are breath and the ends of words, and taking them
/// for noise does more harm than the noise did. So the gain gets a floor that rises with the long-term SNR.
/// A frame that does not stand over the noise gets none, so the pauses of a good recording are as quiet as any.
template <std::floating_point T>
class CleanSpeechGuard : public Stage<T, Field::noise_psd | Field::gain, Field::gain> {
 public:
  explicit CleanSpeechGuard(const FrameLayout& layout, const CleanSpeechGuardOptions& options = {})
      : CleanSpeechGuard::Stage(layout), options_(options), level_(layout), release_(layout.keep(release_ms)) {
    detail::require_within(options.clean_snr_db, 0, 100, "clean_snr_db must be from 0 to 100");
    detail::require_within(options.slope, 0, 100, "slope must be from 0 to 100");
  }

  void process(Frame<T>& frame) noexcept {
    level_.update(frame);
    // Noise alone seldom lies 1.5 dB over its estimate.
    const double presence = std::clamp(level_.latest() / level_.noise() - 1.4, 0.0, 1.0);
    presence_ = std::max({presence, release_ * presence_, 1e-5});
    const double floor_db = highest_floor_db();
    if (floor_db < -100) return;
    const Pack<T> floor = presence_ * db_to_amplitude(std::min(floor_db, 0.0));
    // Hum lies under the band in which the SNR is taken, so no bin is raised so far that its noise nears the talker.
    const Pack<T> most_noise = 0.01 * level_.talker();
    for (const auto k : packs(frame.gain)) {
      frame.gain[k] = max(frame.gain[k], min(floor, sqrt(ratio(most_noise, frame.noise_psd[k]))));
    }
  }

  void reset() noexcept {
    level_.reset();
    presence_ = 0;
  }

 private:
  static constexpr double release_ms = 40;

  double highest_floor_db() const noexcept {
    const auto spare_db = [&](double level) { return power_to_db(level_.talker() / level) - options_.clean_snr_db; };
    const double over_noise_db = spare_db(level_.noise());
    if (!options_.only_faint_sounds) return options_.slope * over_noise_db;
    // Well short of a clean recording, a faint sound is more likely the noise's own swell.
    return std::min(options_.slope * spare_db(level_.latest()), 3 * (over_noise_db + 5));
  }

  CleanSpeechGuardOptions options_;
  detail::TalkerLevel<T> level_;
  double release_;
  double presence_ = 0;
};

}  // namespace quell::inline QUELL_ISA
