#pragma once

#include <algorithm>
#include <cstdint>

#include "quell/core/processor.hpp"
#include "quell/detail/work_space.hpp"
#include "quell/statistics/speech_band.hpp"

namespace quell::inline QUELL_ISA {

struct SpeechPresenceOptions {
  /// How fast the estimate follows a bin that surely holds no speech.
  double follow_ms = 70;
  /// How fast it rises under sound that looks like speech, since some of that is growing noise.
  double rise_db_per_s = 3.7;
  /// It never stays more than this over the periodogram, so it drops at once into any gap in the speech.
  double ceiling_db = 11;
  /// Nor does it stay under the least power of the last 1 to 1.5 s plus this, so it soon follows a step up.
  double minimum_db = 5.9;
  /// Takes a louder floor for noise as soon as the frame says that it `is_steady_noise`, and not after that wait.
  bool trusts_steady_noise = false;

  // The log odds of speech, to base 2: where they start, and what each kind of evidence adds.
  double base_odds = -10.1;
  double bin_weight = 0.19;      ///< for each unit of the bin's power over the noise
  double nearby_weight = 10.7;   ///< for each 3 dB that the 200 Hz around it lie over the noise
  double frame_weight = 5.8;     ///< the same for the whole speech band
  double previous_weight = 2.8;  ///< for certain speech in the frame before
};

/// Tracks the noise PSD by averaging the periodogram wherever speech is probably absent (after Gerkmann and Hendriks
/// 2012), and gives that probability too. Unlike minimum statistics, it follows small changes at once.
///
/// The paper judges each bin alone. Speech comes in patches, so here the neighbours in frequency and time have a say,
/// which keeps weak speech out of the estimate. A slow rise and a running minimum replace the paper's cap on the
/// probability.
template <std::floating_point T>
class SpeechPresenceNoise : public Stage<T, Field::none, Field::noise_psd | Field::speech_probability> {
 public:
  explicit SpeechPresenceNoise(const FrameLayout& layout, const SpeechPresenceOptions& options = {})
      : SpeechPresenceNoise::Stage(layout),
        options_(options),
        follow_(static_cast<T>(1 - layout.keep(options.follow_ms))),
        rise_(static_cast<T>(options.rise_db_per_s * nepers_per_db * layout.hop_ms() / 1000)),
        ceiling_(static_cast<T>(db_to_power(options.ceiling_db))),
        over_minimum_(static_cast<T>(db_to_power(options.minimum_db))),
        minimum_frames_(layout.frames_in(512)),
        speech_weight_(layout.bins_up_to(4000)),
        noise_(layout.bins()),
        presence_(layout.bins()),
        minimum_(layout.bins()),
        last_minimum_(layout.bins()),
        earlier_minimum_(layout.bins()) {
    detail::require_within(options.follow_ms, 1, 60000, "follow_ms must be from 1 to 60000");
    detail::require_within(options.rise_db_per_s, 0, 100, "rise_db_per_s must be from 0 to 100");
    detail::require_within(options.ceiling_db, 0, 100, "ceiling_db must be from 0 to 100");
    detail::require_within(options.minimum_db, -100, 20, "minimum_db must be from -100 to 20");
    detail::require_weights(
        {options.base_odds, options.bin_weight, options.nearby_weight, options.frame_weight, options.previous_weight});
    // About equal weight for each critical band.
    for (Index bin = layout.bins_up_to(90); bin < speech_weight_.size(); ++bin) {
      speech_weight_[bin] = static_cast<T>(1 / (layout.frequency_hz(bin) + 500));
    }
    const T mean_weight = mean(speech_weight_);
    for (const auto k : packs(speech_weight_)) speech_weight_[k] = speech_weight_[k] / mean_weight;
  }

  void process(Frame<T>& frame) noexcept {
    if (frames_seen_ == 0) start(frame.periodogram);
    if (frames_seen_++ % minimum_frames_ == 0) start_minimum();
    auto power = power_.borrow();
    copy(frame.periodogram, power);
    smooth_across_bins(power, T(1) / 3);
    auto excess = excess_.borrow();  // a log2, which is 0 where the power equals the noise
    for (const auto k : packs(noise_)) excess[k] = log2(0.5 + 0.5 * ratio(power[k], noise_[k]));
    const T frame_excess =
        mean<T>(speech_weight_.size(), [&](auto k) { return speech_weight_[k] * min(excess[k], 5); });
    blur_across_bins<7>(excess);

    if (options_.trusts_steady_noise && frame.is_steady_noise && frame_excess > T(0.5)) {
      catch_up(power);
    } else {
      judge_presence(power, excess, frame_excess);
    }
    update_noise(frame.periodogram, power, excess);
    copy(noise_, frame.noise_psd);
    copy(presence_, frame.speech_probability);
  }

  void reset() noexcept { frames_seen_ = 0; }

 private:
  void start(const Bins<T>& periodogram) noexcept {
    copy(periodogram, noise_);
    blur_across_bins<3>(noise_);
    // Harmonics leave deeper valleys than noise does. If the first frame shows them, it is a voice, and the noise lies
    // well under it.
    const T valley_depth =
        detail::SpeechBand<T>(this->layout(), 700).mean([&](auto k) { return log2(ratio(noise_[k], periodogram[k])); });
    const Pack<T> noise_share = std::exp2(-6 * std::clamp<double>(valley_depth - 1.2, 0, 1.5));
    const Index hum_bins = this->layout().bins_up_to(100);
    for (const auto k : packs(noise_)) noise_[k] = noise_[k] * select(bin_numbers(k) < hum_bins, 1, noise_share);
    presence_.fill(0);
    minimum_.fill(0);
    last_minimum_.fill(0);
  }

  void catch_up(const Bins<T> power) noexcept {
    auto smooth_power = smooth_power_.borrow();
    copy(power, smooth_power);
    blur_across_bins<3>(smooth_power);
    for (const auto k : packs(noise_)) noise_[k] = max(noise_[k], smooth_power[k]);
    presence_.fill(0);
  }

  void judge_presence(const Bins<T> power, const Bins<T> excess, T frame_excess) noexcept {
    const Pack<T> frame_odds = options_.base_odds + options_.frame_weight * std::min<double>(frame_excess, 2);
    const Pack<T> bin_weight = options_.bin_weight;
    const Pack<T> nearby_weight = options_.nearby_weight;
    const Pack<T> previous_weight = options_.previous_weight;
    auto log_odds = log_odds_.borrow();
    for (const auto k : packs(noise_)) {
      log_odds[k] = frame_odds + bin_weight * min(power[k] / noise_[k], 100) + nearby_weight * min(excess[k], 3) +
                    previous_weight * presence_[k];
    }
    for (const auto k : packs(noise_)) presence_[k] = probability<T>(log_odds[k]);
  }

  void update_noise(const Bins<T> periodogram, const Bins<T> power, const Bins<T> excess) noexcept {
    const Index fine_bins = this->layout().fine_bins();
    for (const auto k : packs(noise_)) {
      const auto averaged = blend(periodogram[k], noise_[k], follow_ * (1 - presence_[k]));
      const auto risen = averaged * (1 + rise_ * min(2 * excess[k], 1));
      minimum_[k] = min(minimum_[k], power[k]);
      // A pooled bin scatters less than a fine one, so its minimum lies about 6 dB nearer to its mean.
      const T over_minimum = k.first < fine_bins ? over_minimum_ : over_minimum_ / 4;
      const auto least = over_minimum * min(minimum_[k], earlier_minimum_[k]);
      noise_[k] = min(max(risen, least), ceiling_ * power[k]);
    }
  }

  void start_minimum() noexcept {
    for (const auto k : packs(minimum_)) {
      earlier_minimum_[k] = min(last_minimum_[k], minimum_[k]);
      last_minimum_[k] = minimum_[k];
      minimum_[k] = 1e30;
    }
  }

  SpeechPresenceOptions options_;
  T follow_;
  T rise_;
  T ceiling_;
  T over_minimum_;
  Index minimum_frames_;
  PaddedArray<T> speech_weight_;
  PaddedArray<T> noise_;
  PaddedArray<T> presence_;
  PaddedArray<T> minimum_;          // of this half second
  PaddedArray<T> last_minimum_;     // of the one before
  PaddedArray<T> earlier_minimum_;  // of the two before
  detail::WorkSpace<T> power_{noise_.size()};
  detail::WorkSpace<T> smooth_power_{noise_.size()};
  detail::WorkSpace<T> excess_{noise_.size()};
  detail::WorkSpace<T> log_odds_{noise_.size()};
  std::int64_t frames_seen_ = 0;
};

}  // namespace quell::inline QUELL_ISA
