#pragma once

#include <algorithm>
#include <vector>

#include "quell/core/frame.hpp"

namespace quell::inline QUELL_ISA {

/// The periodogram averaged over the last `span_ms` and three bins: the "local power" of the GMM paper.
template <std::floating_point T>
class MovingAverage {
 public:
  MovingAverage(const FrameLayout& layout, double span_ms) : average_(layout.bins()) {
    detail::require_within(span_ms, 0, 1000, "smoothing_ms must be from 0 to 1000");
    recent_.assign(static_cast<std::size_t>(layout.frames_in(span_ms)), average_);
  }

  const Bins<T>& next(const Bins<T>& periodogram) noexcept {
    copy(periodogram, recent_[oldest_]);
    oldest_ = (oldest_ + 1) % recent_.size();
    filled_ = std::min(filled_ + 1, recent_.size());
    // Summed afresh, since a running sum would keep the rounding error of a loud frame for ever.
    const T weight = 1 / static_cast<T>(filled_);
    for (const auto k : packs(average_)) {
      Pack<T> sum = 0;
      for (std::size_t i = 0; i < filled_; ++i) sum = sum + recent_[i][k];
      average_[k] = weight * sum;
    }
    smooth_across_bins(average_, T(1) / 3);
    return average_;
  }

  void reset() noexcept { oldest_ = filled_ = 0; }

 private:
  PaddedArray<T> average_;
  std::vector<PaddedArray<T>> recent_;
  std::size_t oldest_ = 0;
  std::size_t filled_ = 0;
};

}  // namespace quell::inline QUELL_ISA
