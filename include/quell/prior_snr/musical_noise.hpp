#pragma once

#include <cmath>

#include "quell/core/processor.hpp"
#include "quell/detail/work_space.hpp"

namespace quell::inline QUELL_ISA {

struct MusicalNoiseOptions {
  /// The a priori SNR is scaled by the support to this power.
  double strength = 1.24;
  /// The support of a bin whose surroundings hold noise alone.
  double least_support = 0.28;
  /// No single bin lends more than this, so that one loud tone does not speak for its neighbours.
  double cap_db = 16;
  /// Below about this, where harmonics lie apart, the surroundings are a quarter as wide.
  double narrow_below_hz = 350;
};

/// Controls musical noise. A peak of the noise stands alone, while speech lifts a wide stretch of the spectrum. So the
/// a priori SNR is scaled by each bin's support: the mean log2 of power over noise in the 32 bins around it (a
/// kilohertz, with a 32 ms window).
template <std::floating_point T>
class MusicalNoiseControl : public Stage<T, Field::noise_psd | Field::prior_snr, Field::prior_snr> {
 public:
  explicit MusicalNoiseControl(const FrameLayout& layout, const MusicalNoiseOptions& options = {})
      : MusicalNoiseControl::Stage(layout),
        strength_(static_cast<T>(options.strength)),
        least_support_(static_cast<T>(options.least_support)),
        cap_(static_cast<T>(db_to_power(options.cap_db))),
        support_(layout.bins()),
        narrow_share_(low_bins(layout, options)),
        narrow_support_(narrow_share_.size()) {
    detail::require_within(options.strength, 0, 4, "strength must be from 0 to 4");
    detail::require_within(options.least_support, 1e-3, 100, "least_support must be from 0.001 to 100");
    detail::require_within(options.cap_db, 0, 100, "cap_db must be from 0 to 100");
    for (Index bin = 0; bin < narrow_share_.size(); ++bin) {
      narrow_share_[bin] = static_cast<T>(1 / (1 + std::pow(layout.frequency_hz(bin) / options.narrow_below_hz, 4)));
    }
  }

  void process(Frame<T>& frame) noexcept {
    auto posterior_snr = posterior_snr_.borrow();
    for (const auto k : packs(frame.prior_snr)) posterior_snr[k] = min(frame.periodogram[k] / frame.noise_psd[k], cap_);
    smooth_across_bins(posterior_snr, T(1) / 3);

    auto support = support_.borrow();
    auto narrow_support = narrow_support_.borrow();
    for (const auto k : packs(support)) support[k] = log2(0.5 + 0.5 * posterior_snr[k]);
    blur_across_bins<7>(support);
    copy(support, narrow_support);
    Bins<T> fine(assume_padded, support.data(), this->layout().fine_bins());  // pooled bins reach far enough by now
    smooth_across_bins<8>(fine);
    smooth_across_bins<16>(fine);
    for (const auto k : packs(narrow_share_)) support[k] = blend(narrow_support[k], support[k], narrow_share_[k]);

    auto log2_factor = log2_factor_.borrow();
    for (const auto k : packs(support)) log2_factor[k] = strength_ * log2(max(support[k], 0) + least_support_);
    scale_by_exp2(frame.prior_snr, log2_factor);
  }

 private:
  static Index low_bins(const FrameLayout& layout, const MusicalNoiseOptions& options) {
    detail::require_within(options.narrow_below_hz, 1, 1e6, "narrow_below_hz must be from 1 to 1000000");
    return layout.bins_up_to(3 * options.narrow_below_hz);
  }

  T strength_;
  T least_support_;
  T cap_;
  detail::WorkSpace<T> support_;
  PaddedArray<T> narrow_share_;
  detail::WorkSpace<T> narrow_support_;
  detail::WorkSpace<T> posterior_snr_{this->layout().bins()};
  detail::WorkSpace<T> log2_factor_{this->layout().bins()};
};

}  // namespace quell::inline QUELL_ISA
