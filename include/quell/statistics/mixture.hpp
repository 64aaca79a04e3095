#pragma once

#include <algorithm>
#include <cmath>
#include <numbers>

#include "quell/simd/bin_math.hpp"
#include "quell/statistics/log_power_histogram.hpp"

namespace quell::inline QUELL_ISA {

/// One weighted Gaussian over levels in dB.
struct Gaussian {
  double weight = 0;
  double mean_db = 0;
  double variance = 0;  ///< in dB squared

  double density(double level_db) const noexcept {
    const double distance = level_db - mean_db;
    return weight * std::exp(-distance * distance / (2 * variance)) / std::sqrt(2 * std::numbers::pi * variance);
  }
};

/// The model of Dat, Fujimura, Takeda and Itakura (their equation 6): pauses and speech are two Gaussians in log power.
struct LogPowerMixture {
  Gaussian noise;
  Gaussian noisy_speech;
};

struct MixtureOptions {
  int em_steps = 7;
  /// Keeps a component from shrinking onto one level.
  double min_variance = 0.25;
};

namespace detail {

/// Fits a mixture to each of several histograms at once, one in each lane. `count_of(cell)` gives their counts.
template <class T, class CountOf>
class MixtureLanes {
 public:
  /// `like` is any histogram with the same size of cell.
  MixtureLanes(Index cells, CountOf count_of, const LogPowerHistogram& like, const MixtureOptions& options) noexcept
      : cells_(cells),
        count_of_(count_of),
        cell_db_(static_cast<T>(like.cell_db())),
        added_variance_(static_cast<T>(like.added_variance())),
        min_variance_(static_cast<T>(options.min_variance)) {
    fit(options.em_steps);
  }

  /// `histogram` is the one that filled this lane.
  LogPowerMixture mixture(Index lane, const LogPowerHistogram& histogram) const noexcept {
    const double origin_db = histogram.empty() ? 0 : histogram.level_db(0) + centre_db_.lane(lane);
    const auto gaussian = [&](const Component& part) -> Gaussian {
      return {part.count.lane(lane) / all_.count.lane(lane), origin_db + part.mean.lane(lane),
              part.variance.lane(lane)};
    };
    const Gaussian all = gaussian(all_);
    if (all.variance <= min_variance_ || least_count_.lane(lane) < 1e-9 * all_.count.lane(lane))
      return {all, {0, all.mean_db, all.variance}};
    const Gaussian low = gaussian(low_);
    const Gaussian high = gaussian(high_);
    return low.mean_db <= high.mean_db ? LogPowerMixture{low, high} : LogPowerMixture{high, low};
  }

 private:
  static constexpr int k_means_steps = 6;

  struct Component {
    Pack<T> count;
    Pack<T> mean;
    Pack<T> variance;
  };

  /// Of one level, in each component.
  struct Shares {
    Pack<T> low;
    Pack<T> high;
  };

  struct Moments {
    Pack<T> count = 1e-20;  // so that an empty class has a mean
    Pack<T> sum = 0;
    Pack<T> sum_of_squares = 0;

    void add(Pack<T> level, Pack<T> more) noexcept {
      count = count + more;
      sum = sum + more * level;
      sum_of_squares = sum_of_squares + more * square(level);
    }
  };

  QUELL_FLATTEN void fit(int em_steps) noexcept {
    const auto all_low = [](Pack<T> /*level*/) { return Shares{1, 0}; };
    split(all_low);
    centre_db_ = low_.mean;  // levels are taken from here on, so that a variance in float does not cancel
    split(all_low);
    all_ = high_ = low_;
    least_count_ = all_.count;
    for (int step = -k_means_steps; step < em_steps; ++step) {
      step < 0 ? k_means_step() : em_step();
      least_count_ = min(least_count_, min(low_.count, high_.count));
    }
  }

  // A cell is cut at the boundary, so that the result does not jump when the boundary crosses one.
  void k_means_step() noexcept {
    split([boundary = 0.5 * (low_.mean + high_.mean), per_cell = 1 / cell_db_](Pack<T> level) {
      const auto high = clamp((level - boundary) * per_cell + 0.5, 0, 1);
      return Shares{1 - high, high};
    });
  }

  void em_step() noexcept {
    const auto log_peak_odds = log2(ratio(low_.count, high_.count) * sqrt(high_.variance / low_.variance));
    const auto fall = [](const Component& part) {  // of the density from its peak, in octaves
      return [mean = part.mean, rate = 0.5 * std::numbers::log2e / part.variance](Pack<T> level) {
        return rate * square(level - mean);
      };
    };
    split([&, low_fall = fall(low_), high_fall = fall(high_)](Pack<T> level) {
      const auto odds = exp2(clamp(log_peak_odds + high_fall(level) - low_fall(level), -40, 40));
      const auto high = 1 / (1 + odds);
      return Shares{odds * high, high};
    });
  }

  /// Estimates both components anew.
  template <class SharesOf>
  void split(SharesOf shares_of) noexcept {
    Moments low;
    Moments high;
    Pack<T> level = 0 - centre_db_;
    for (Index cell = 0; cell < cells_; ++cell, level = level + cell_db_) {
      const Pack<T> count = count_of_(cell);
      const Shares shares = shares_of(level);
      low.add(level, count * shares.low);
      high.add(level, count * shares.high);
    }
    low_ = component(low);
    high_ = component(high);
  }

  Component component(const Moments& part) const noexcept {
    const auto mean = part.sum / part.count;
    return {part.count, mean, max(part.sum_of_squares / part.count - square(mean) - added_variance_, min_variance_)};
  }

  Index cells_;
  CountOf count_of_;
  T cell_db_;
  T added_variance_;
  T min_variance_;
  Pack<T> centre_db_ = 0;  // over the lowest cell
  Pack<T> least_count_ = 0;
  Component all_{};
  Component low_{};
  Component high_{};
};

}  // namespace detail

/// Fits the mixture by k-means, then EM. It does not allocate.
///
/// Levels that form one cluster, so that they vary no more than the least variance or leave a component empty, are all
/// noise: both components then have the same mean and variance, and `noisy_speech` has no weight.
inline LogPowerMixture fit_mixture(const LogPowerHistogram& histogram, const MixtureOptions& options = {}) noexcept {
  const auto count_of = [&](Index cell) { return Pack<double>(histogram.count(cell)); };
  return detail::MixtureLanes<double, decltype(count_of)>(histogram.cells(), count_of, histogram, options)
      .mixture(0, histogram);
}

}  // namespace quell::inline QUELL_ISA
