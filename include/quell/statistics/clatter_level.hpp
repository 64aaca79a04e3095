#pragma once

#include <algorithm>
#include <cstddef>
#include <utility>
#include <vector>

#include "quell/core/layout.hpp"

namespace quell::inline QUELL_ISA::detail {

/// How far over the tracked noise the loudest sounds have lately risen that did not turn into speech.
///
/// A sound counts only once it is `grace_ms` old. For a while after that it is a mere suspect, which speech can clear.
class ClatterLevel {
 public:
  ClatterLevel(const FrameLayout& layout, double grace_ms)
      : hop_ms_(layout.hop_ms()),
        fall_(db_to_power(-fall_db_per_s * hop_ms_ / 1000)),
        latest_(static_cast<std::size_t>(layout.frames_in(grace_ms))) {}

  /// A frame with no speech.
  void add(double rise) noexcept {
    const double aged = std::exchange(latest_[oldest_], std::min(rise, most_rise));
    oldest_ = oldest_ + 1 < latest_.size() ? oldest_ + 1 : 0;
    suspect_ms_ = aged > suspect_ ? 0 : suspect_ms_ + hop_ms_;
    suspect_ = std::max(suspect_, aged);
    proven_ = std::max(fall_ * proven_, 1.0);
    if (suspect_ms_ > patience_ms) proven_ = std::max(proven_, std::exchange(suspect_, 0));
  }

  void clear_suspects() noexcept {
    std::ranges::fill(latest_, 0);
    suspect_ = 0;
  }

  /// How many times that level a rise is.
  double excess(double rise) const noexcept { return std::min(rise, most_rise) / std::max(proven_, suspect_); }

  void reset() noexcept {
    clear_suspects();
    suspect_ms_ = 0;
    proven_ = 1;
  }

 private:
  static constexpr double patience_ms = 300;
  static constexpr double fall_db_per_s = 1.5;
  static constexpr double most_rise = 1e5;  // 50 dB: any more would only take longer to forget

  double hop_ms_;
  double fall_;
  std::vector<double> latest_;
  std::size_t oldest_ = 0;
  double suspect_ = 0;
  double suspect_ms_ = 0;
  double proven_ = 1;
};

}  // namespace quell::inline QUELL_ISA::detail
