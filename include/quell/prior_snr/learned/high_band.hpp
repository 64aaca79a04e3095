#pragma once

#include <algorithm>

#include "quell/core/frame.hpp"
#include "quell/prior_snr/learned/sub_bands.hpp"

namespace quell::inline QUELL_ISA::learned {

/// The a priori SNR above the network's 8 kHz.
///
/// What stands over the tracked noise up there is an "s" or a click. An "s" also fills the network's top sub-bands, so
/// their SNR is the most that the bins above may have.
template <class T>
class HighBand {
 public:
  HighBand(const FrameLayout& layout, Index first_bin)
      : first_bin_(first_bin),
        fine_bins_(layout.fine_bins()),
        keep_(static_cast<T>(layout.keep(15))),
        posterior_(layout.bins() - first_bin / max_lanes * max_lanes) {}

  /// The bins below must have their SNR already.
  void estimate(Frame<T>& frame) noexcept {
    const Pack<T> most = headroom * top_snr(frame);
    const Index offset = frame.prior_snr.size() - posterior_.size();
    for (const auto own : packs(posterior_)) {
      const PackIndex<T> k{offset + own.first};
      // A single bin scatters too much to be believed in one frame.
      const Pack<T> latest = ratio(frame.periodogram[k], frame.noise_psd[k]);
      posterior_[own] = k.first < fine_bins_ ? blend(posterior_[own], latest, keep_) : latest;
      frame.prior_snr[k] = select(bin_numbers(k) < first_bin_, frame.prior_snr[k],
                                  clamp(posterior_[own] - 1, 0.05 * min(most, 1), most));
    }
  }

  void reset() noexcept { posterior_.fill(0); }

 private:
  static constexpr T headroom = 2;

  /// Of the top quarter of the network's bins, taken together.
  T top_snr(const Frame<T>& frame) const noexcept {
    Pack<T> speech = 0;
    Pack<T> noise = 0;
    for (PackIndex<T> k{first_bin_ * 3 / 4 / max_lanes * max_lanes}; k != first_bin_; ++k) {
      const Pack<T> rest = select(bin_numbers(k) < first_bin_, frame.periodogram[k] / (1 + frame.prior_snr[k]), 0);
      speech = multiply_add(rest, frame.prior_snr[k], speech);
      noise = noise + rest;
    }
    return speech.sum() / noise.sum();
  }

  Index first_bin_;
  Index fine_bins_;
  T keep_;
  PaddedArray<T> posterior_;
};

}  // namespace quell::inline QUELL_ISA::learned
