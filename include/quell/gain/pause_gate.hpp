#pragma once

#include <algorithm>
#include <cmath>

#include "quell/core/processor.hpp"

namespace quell::inline QUELL_ISA {

struct PauseGateOptions {
  /// How much further a pause is turned down.
  double depth_db = 20;
  /// The share of the bins under 8 kHz that must hold speech for the gate to open fully. It begins to at half of that.
  double speech_share = 0.12;
  /// It opens at once, and closes this slowly.
  double close_db_per_s = 80;
};

/// Turns pauses down until every bin rests on the attenuation limit. With one gain for all bins, what is left of the
/// noise is the noise itself, only quieter, and has no musical tones.
template <std::floating_point T>
class PauseGate : public Stage<T, Field::speech_probability | Field::gain, Field::gain> {
 public:
  explicit PauseGate(const FrameLayout& layout, const PauseGateOptions& options = {})
      : PauseGate::Stage(layout),
        speech_bins_(layout.bins_up_to(8000)),
        speech_share_(options.speech_share),
        closed_(db_to_amplitude(-options.depth_db)),
        closing_(db_to_amplitude(-options.close_db_per_s * layout.hop_ms() / 1000)),
        quick_closing_(std::pow(closing_, 3)) {
    detail::require_within(options.depth_db, 0, 100, "depth_db must be from 0 to 100");
    detail::require_within(options.speech_share, 1e-4, 1, "speech_share must be from 0.0001 to 1");
    detail::require_within(options.close_db_per_s, 0, unlimited, "close_db_per_s must be 0 or more");
  }

  void process(Frame<T>& frame) noexcept {
    // A sound that lies wholly above 8 kHz opens it too.
    const double share = std::max(mean(frame.speech_probability, speech_bins_),
                                  mean_over_spectrum(this->layout(), frame.speech_probability));
    // Steady noise is surely a pause, so there is no word to wait for.
    const double fall = frame.is_steady_noise ? quick_closing_ / std::max(opening_, 1.0) : closing_;
    // Plain speech opens it by more than 1, which holds it open through the short gaps in a sentence.
    opening_ = std::max({2 * share / speech_share_ - 1, fall * opening_, closed_});
    if (opening_ >= 1) return;
    const Pack<T> opening = opening_;
    for (const auto k : packs(frame.gain)) frame.gain[k] = frame.gain[k] * opening;
  }

  void reset() noexcept { opening_ = 1; }

 private:
  Index speech_bins_;
  double speech_share_;
  double closed_;
  double closing_;
  double quick_closing_;
  double opening_ = 1;
};

}  // namespace quell::inline QUELL_ISA
