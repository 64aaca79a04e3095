#pragma once

#include "quell/core/processor.hpp"
#include "quell/detail/work_space.hpp"

namespace quell::inline QUELL_ISA {

struct RecentSpeechOptions {
  double memory_ms = 1400;
  /// How many dB of a priori SNR for each dB, up to 9, that the output has lain over the noise of late.
  double habit_weight = 0.82;
  /// The same for the previous frame alone. It is negative, which lifts onsets and trims tails.
  double last_frame_weight = -0.37;
};

/// Brings in what is known of this talker: speech tends to come back to the bins where it has lately been. It also
/// makes up for the lag that smoothing gives the estimators before it.
template <std::floating_point T>
class RecentSpeechPrior
    : public Stage<T, Field::noise_psd | Field::prior_snr | Field::enhanced_power, Field::prior_snr> {
 public:
  explicit RecentSpeechPrior(const FrameLayout& layout, const RecentSpeechOptions& options = {})
      : RecentSpeechPrior::Stage(layout),
        options_(options),
        smoothing_(static_cast<T>(layout.keep(options.memory_ms))),
        habit_(layout.bins()) {
    detail::require_within(options.memory_ms, 0, 60000, "memory_ms must be from 0 to 60000");
    detail::require_weights({options.habit_weight, options.last_frame_weight});
  }

  void process(Frame<T>& frame) noexcept {
    const Pack<T> habit_weight = options_.habit_weight;
    const Pack<T> last_frame_weight = options_.last_frame_weight;
    auto last = last_.borrow();
    // A little over 1 keeps the habit from fading into subnormal numbers.
    for (const auto k : packs(last)) last[k] = log2(1.0001 + min(frame.enhanced_power[k] / frame.noise_psd[k], 100));
    auto log2_factor = log2_factor_.borrow();
    const Pack<T> smoothing = smoothing_;
    for (const auto k : packs(last)) {
      habit_[k] = blend(habit_[k], last[k], smoothing);
      log2_factor[k] = habit_weight * min(habit_[k], 3) + last_frame_weight * min(last[k], 3);
    }
    scale_by_exp2(frame.prior_snr, log2_factor);
  }

  void reset() noexcept { habit_.fill(0); }

 private:
  RecentSpeechOptions options_;
  T smoothing_;
  PaddedArray<T> habit_;
  detail::WorkSpace<T> last_{habit_.size()};
  detail::WorkSpace<T> log2_factor_{habit_.size()};
};

}  // namespace quell::inline QUELL_ISA
