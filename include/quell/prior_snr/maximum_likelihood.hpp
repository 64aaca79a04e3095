#pragma once

#include "quell/core/processor.hpp"
#include "quell/statistics/moving_average.hpp"

namespace quell::inline QUELL_ISA {

struct MaximumLikelihoodOptions {
  double smoothing_ms = 40;
  double min_snr_db = -18;
};

/// The a priori SNR as local power over noise, less one. The Wiener gain is then 1 - N / P, the GMM paper's baseline.
template <std::floating_point T>
class MaximumLikelihoodSnr : public Stage<T, Field::noise_psd, Field::prior_snr> {
 public:
  explicit MaximumLikelihoodSnr(const FrameLayout& layout, const MaximumLikelihoodOptions& options = {})
      : MaximumLikelihoodSnr::Stage(layout),
        local_power_(layout, options.smoothing_ms),
        min_snr_(detail::snr_floor<T>(options.min_snr_db)) {}

  void process(Frame<T>& frame) noexcept {
    const Bins<T>& power = local_power_.next(frame.periodogram);
    for (const auto k : packs(power)) frame.prior_snr[k] = max(ratio(power[k], frame.noise_psd[k]) - 1, min_snr_);
  }

  void reset() noexcept { local_power_.reset(); }

 private:
  MovingAverage<T> local_power_;
  T min_snr_;
};

}  // namespace quell::inline QUELL_ISA
