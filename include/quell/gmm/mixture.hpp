#pragma once

#include <algorithm>
#include <cmath>
#include <numbers>
#include <utility>

#include "quell/core/log_power_histogram.hpp"

namespace quell {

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

class Moments {
 public:
  void add(double level_db, double count) noexcept {
    count_ += count;
    sum_ += count * level_db;
    sum_of_squares_ += count * level_db * level_db;
  }
  double count() const noexcept { return count_; }
  double mean() const noexcept { return sum_ / count_; }
  double variance() const noexcept { return sum_of_squares_ / count_ - mean() * mean(); }

 private:
  double count_ = 0;
  double sum_ = 0;
  double sum_of_squares_ = 0;
};

/// The moments of the lower and the upper class, given each level's share in the upper.
template <class UpperShare>
std::pair<Moments, Moments> split(const LogPowerHistogram& histogram, UpperShare upper_share) noexcept {
  std::pair<Moments, Moments> classes;
  for (Index cell = 0; cell < histogram.cells(); ++cell) {
    const double count = histogram.count(cell);
    if (count == 0) continue;
    const double level = histogram.level_db(cell);
    const double upper = count * upper_share(level);
    classes.first.add(level, count - upper);
    classes.second.add(level, upper);
  }
  return classes;
}

}  // namespace detail

/// Fits the mixture by k-means, then EM. It does not allocate.
///
/// Levels that form one cluster, so that they vary no more than the least variance or leave a component empty, are all
/// noise: both components then have the same mean and variance, and `noisy_speech` has no weight.
inline LogPowerMixture fit_mixture(const LogPowerHistogram& histogram, const MixtureOptions& options = {}) noexcept {
  const detail::Moments all = detail::split(histogram, [](double) { return 0.0; }).first;
  if (all.count() <= 0) return {{1, 0, options.min_variance}, {0, 0, options.min_variance}};
  const auto gaussian = [&](const detail::Moments& part) -> Gaussian {
    const double variance = std::max(part.variance() - histogram.added_variance(), options.min_variance);
    return {part.count() / all.count(), part.mean(), variance};
  };
  const LogPowerMixture one_cluster{gaussian(all), {0, all.mean(), gaussian(all).variance}};
  if (one_cluster.noise.variance <= options.min_variance) return one_cluster;

  constexpr int k_means_steps = 6;
  LogPowerMixture mixture{one_cluster.noise, one_cluster.noise};
  for (int step = -k_means_steps; step < options.em_steps; ++step) {
    const Gaussian low = mixture.noise;
    const Gaussian high = mixture.noisy_speech;
    // A cell is cut at the boundary, so that the result does not jump when the boundary crosses one.
    const auto nearer_to_high = [&, boundary = (low.mean_db + high.mean_db) / 2](double level) {
      return std::clamp((level - boundary) / histogram.cell_db() + 0.5, 0.0, 1.0);
    };
    const double peak_odds = low.weight / high.weight * std::sqrt(high.variance / low.variance);
    const auto responsibility = [&](double level) {
      const double from_low = (level - low.mean_db) * (level - low.mean_db) / low.variance;
      const double from_high = (level - high.mean_db) * (level - high.mean_db) / high.variance;
      return 1 / (1 + peak_odds * std::exp(std::clamp((from_high - from_low) / 2, -60.0, 60.0)));
    };
    const auto [lower, upper] =
        step < 0 ? detail::split(histogram, nearer_to_high) : detail::split(histogram, responsibility);
    if (std::min(lower.count(), upper.count()) < 1e-9 * all.count()) return one_cluster;
    mixture = {gaussian(lower), gaussian(upper)};
  }
  if (mixture.noise.mean_db > mixture.noisy_speech.mean_db) std::swap(mixture.noise, mixture.noisy_speech);
  return mixture;
}

}  // namespace quell
