#pragma once

#include <cmath>

#include "quell/core/processor.hpp"
#include "quell/detail/work_space.hpp"

namespace quell::inline QUELL_ISA {

struct MusicalNoiseOptions {
  /// The a priori SNR is scaled by the support to this power.
  double strength = 1.24;
  /// The support of a bin whose surroundings hold noise alone, in octaves.
  double least_support = 0.28;
  /// No single bin lends more than this, so that one loud tone does not speak for its neighbours.
  double cap_db = 16;
  /// Below about this, where harmonics lie apart, the surroundings are a quarter as wide.
  double narrow_below_hz = 350;
};

/// Controls musical noise. A peak of the noise stands alone, while speech lifts a wide stretch of the spectrum. So the
/// a priori SNR is scaled by each bin's support: how many octaves the 32 bins around it (a kilohertz, with a 32 ms
/// window) lie over the noise.
template <std::floating_point T>
class MusicalNoiseControl : public Stage<T, Field::noise_psd | Field::prior_snr, Field::prior_snr> {
 public:
  explicit MusicalNoiseControl(const FrameLayout& layout, const MusicalNoiseOptions& options = {})
      : MusicalNoiseControl::Stage(layout),
        strength_(static_cast<T>(options.strength)),
        least_support_(static_cast<T>(options.least_support)),
        cap_(static_cast<T>(db_to_power(options.cap_db))),
        excess_(layout.bins()),
        narrow_share_(low_bins(layout, options)),
        narrow_excess_(narrow_share_.size()) {
    detail::require_within(options.strength, 0, 4, "strength must be from 0 to 4");
    detail::require_within(options.least_support, 1e-3, 100, "least_support must be from 0.001 to 100");
    detail::require_within(options.cap_db, 0, 100, "cap_db must be from 0 to 100");
    for (Index bin = 0; bin < narrow_share_.size(); ++bin) {
      narrow_share_[bin] = static_cast<T>(1 / (1 + std::pow(layout.frequency_hz(bin) / options.narrow_below_hz, 4)));
    }
  }

  void process(Frame<T>& frame) noexcept {
    auto excess = excess_.borrow();
    auto narrow_excess = narrow_excess_.borrow();
    for (const auto k : packs(excess)) excess[k] = min(frame.periodogram[k] / frame.noise_psd[k], cap_);
    smooth_across_bins(excess, T(1) / 3);
    for (const auto k : packs(excess)) excess[k] = log2(0.5 + 0.5 * excess[k]);
    blur_across_bins<7>(excess);
    copy(excess, narrow_excess);
    Bins<T> fine(assume_padded, excess.data(), this->layout().fine_bins());  // pooled bins reach far enough by now
    smooth_across_bins<8>(fine);
    smooth_across_bins<16>(fine);
    for (const auto k : packs(narrow_share_)) excess[k] = blend(narrow_excess[k], excess[k], narrow_share_[k]);

    for (const auto k : packs(excess)) excess[k] = strength_ * log2(max(excess[k], 0) + least_support_);
    raise_by_octaves(frame.prior_snr, excess);
  }

 private:
  static Index low_bins(const FrameLayout& layout, const MusicalNoiseOptions& options) {
    detail::require_within(options.narrow_below_hz, 1, 1e6, "narrow_below_hz must be from 1 to 1000000");
    return layout.bins_up_to(3 * options.narrow_below_hz);
  }

  T strength_;
  T least_support_;
  T cap_;
  detail::WorkSpace<T> excess_;
  PaddedArray<T> narrow_share_;
  detail::WorkSpace<T> narrow_excess_;
};

}  // namespace quell::inline QUELL_ISA
