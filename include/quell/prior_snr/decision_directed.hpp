#pragma once

#include <cmath>

#include "quell/core/processor.hpp"

namespace quell::inline QUELL_ISA {

struct DecisionDirectedOptions {
  /// The weight of the previous frame at a hop of 8 ms. It is rescaled to the layout's hop.
  double weight = 0.98;
  double min_snr_db = -18;
};

/// The a priori SNR as a mix of the previous frame's enhanced SNR and this frame's excess over the noise (Ephraim and
/// Malah 1984). It leaves little musical noise, but is a frame late at onsets.
template <std::floating_point T>
class DecisionDirectedSnr : public Stage<T, Field::noise_psd | Field::enhanced_power, Field::prior_snr> {
 public:
  explicit DecisionDirectedSnr(const FrameLayout& layout, const DecisionDirectedOptions& options = {})
      : DecisionDirectedSnr::Stage(layout), previous_noise_(layout.bins(), 1) {
    detail::require_within(options.weight, 0, 1, "weight must be from 0 to 1");
    weight_ = static_cast<T>(std::pow(options.weight, layout.hop_ms() / 8));
    min_snr_ = detail::snr_floor<T>(options.min_snr_db);
  }

  void process(Frame<T>& frame) noexcept {
    for (const auto k : packs(frame.prior_snr)) {
      const auto previous_snr = ratio(frame.enhanced_power[k], previous_noise_[k]);
      const auto excess = max(ratio(frame.periodogram[k], frame.noise_psd[k]) - 1, 0);
      frame.prior_snr[k] = max(blend(previous_snr, excess, weight_), min_snr_);
      previous_noise_[k] = frame.noise_psd[k];
    }
  }

  void reset() noexcept { previous_noise_.fill(1); }

 private:
  T weight_;
  T min_snr_;
  PaddedArray<T> previous_noise_;
};

}  // namespace quell::inline QUELL_ISA
