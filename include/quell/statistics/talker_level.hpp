#pragma once

#include <algorithm>
#include <vector>

#include "quell/statistics/speech_band.hpp"

namespace quell::inline QUELL_ISA::detail {

/// How loud the talker's peaks are, as a mean of the periodogram over the SpeechBand. With no talker it is the noise.
///
/// A bang must not pass for a loud talker. What is shorter than a window does not count at all, a peak fades within a
/// second or two, and only a level that keeps coming back is remembered through long pauses.
template <class T>
class TalkerLevel {
 public:
  explicit TalkerLevel(const FrameLayout& layout)
      : band_(layout),
        peak_fall_(factor_per_hop(layout, -15)),
        usual_rise_(factor_per_hop(layout, 25)),
        usual_fall_(factor_per_hop(layout, -1)),
        recent_(static_cast<std::size_t>((layout.window_size() - 1) / layout.hop_size() + 2)) {}

  void update(const Frame<T>& frame) noexcept {
    noise_ = band_.mean([&](auto k) { return frame.noise_psd[k]; });
    recent_[oldest_] = latest_ = band_.mean([&](auto k) { return frame.periodogram[k]; });
    oldest_ = oldest_ + 1 < recent_.size() ? oldest_ + 1 : 0;
    const double lasting = *std::min_element(recent_.begin(), recent_.end());

    const double most = 3e5 * noise_;  // 55 dB: any more would only take longer to forget
    peak_ = std::clamp(std::max(lasting, peak_fall_ * peak_), noise_, most);
    const double ordinary = std::min(peak_, 300 * noise_);  // up to 25 dB, a peak is believed at once
    usual_ = std::clamp(std::clamp(lasting, usual_fall_ * usual_, usual_rise_ * usual_), ordinary, most);
  }

  double talker() const noexcept { return std::max(peak_, usual_); }
  /// Of the latest frame.
  double latest() const noexcept { return latest_; }
  double noise() const noexcept { return noise_; }

  void reset() noexcept {
    std::fill(recent_.begin(), recent_.end(), 0);
    peak_ = usual_ = 0;
  }

 private:
  static double factor_per_hop(const FrameLayout& layout, double db_per_s) noexcept {
    return db_to_power(db_per_s * layout.hop_ms() / 1000);
  }

  SpeechBand<T> band_;
  double peak_fall_;
  double usual_rise_;
  double usual_fall_;
  std::vector<double> recent_;
  std::size_t oldest_ = 0;
  double latest_ = 1;
  double noise_ = 1;
  double peak_ = 0;
  double usual_ = 0;
};

}  // namespace quell::inline QUELL_ISA::detail
