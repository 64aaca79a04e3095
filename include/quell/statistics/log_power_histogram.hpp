#pragma once

#include <algorithm>
#include <cmath>
#include <vector>

#include "quell/detail/require.hpp"
#include "quell/simd/pack.hpp"

namespace quell::inline QUELL_ISA {

/// Levels in dB, counted in fixed memory, so that a fit costs the same for any length of recording.
///
/// The cells span 150 dB either side of the first level, which makes the counts independent of the signal's scale. A
/// level is shared between its two nearest cells: that keeps the mean exact, and adds `added_variance()` on average.
class LogPowerHistogram {
 public:
  explicit LogPowerHistogram(double cell_db) : cell_db_(cell_db), cells_per_db_(1 / cell_db) {
    detail::require_within(cell_db, 0.01, 10, "cell_db must be from 0.01 to 10");
    counts_.resize(static_cast<std::size_t>(2 * reach_db * cells_per_db_) + 2);
  }

  void add(double level_db) noexcept {
    if (empty()) origin_db_ = level_db - reach_db;
    const double position = std::clamp(level_db - origin_db_, 0.0, 2 * reach_db) * cells_per_db_;
    const auto cell = static_cast<Index>(position);
    const double upper_share = position - static_cast<double>(cell);
    counts_.data()[cell] += 1 - upper_share;
    counts_.data()[cell + 1] += upper_share;
    begin_ = empty() ? cell : std::min(begin_, cell);
    end_ = std::max(end_, cell + 2);
  }

  /// Scales all counts, and drops outer cells that have faded away.
  void forget(double keep) noexcept {
    constexpr double negligible = 1e-6;
    for (Index cell = begin_; cell < end_; ++cell) {
      double& count = counts_.data()[cell];
      count = count < negligible ? 0 : count * keep;
    }
    while (cells() > 1 && count(0) == 0) ++begin_;
    while (cells() > 1 && count(cells() - 1) == 0) --end_;
  }

  void clear() noexcept {
    std::fill(counts_.begin() + begin_, counts_.begin() + end_, 0);
    begin_ = end_ = 0;
  }

  bool empty() const noexcept { return end_ == 0; }
  /// From the lowest cell in use to the highest.
  Index cells() const noexcept { return end_ - begin_; }
  Index most_cells() const noexcept { return std::ssize(counts_); }
  double count(Index cell) const noexcept { return counts_.data()[begin_ + cell]; }
  double level_db(Index cell) const noexcept { return origin_db_ + static_cast<double>(begin_ + cell) * cell_db_; }
  double cell_db() const noexcept { return cell_db_; }
  double added_variance() const noexcept { return cell_db_ * cell_db_ / 6; }

 private:
  static constexpr double reach_db = 150;

  double cell_db_;
  double cells_per_db_;
  double origin_db_ = 0;
  Index begin_ = 0;
  Index end_ = 0;
  std::vector<double> counts_;
};

}  // namespace quell::inline QUELL_ISA
