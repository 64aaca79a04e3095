#pragma once

#include <algorithm>
#include <cmath>
#include <numbers>
#include <span>

#include "quell/core/frame.hpp"
#include "quell/statistics/mixture.hpp"

namespace quell::inline QUELL_ISA {

/// Counts the levels, in dBFS, of 4 ms Hamming frames that lie 2 ms apart (the GMM paper's section 2.5). Samples must
/// be finite. Frames that touch 2 ms of digital silence are left out.
template <std::floating_point T>
class BroadbandLevels {
 public:
  explicit BroadbandLevels(SampleRate sample_rate)
      : shift_(std::lround(detail::checked_hz(sample_rate) / 500)), rising_(shift_), falling_(shift_), half_(shift_) {
    const auto weight = [this](Index n) {
      const double phase = std::numbers::pi * (static_cast<double>(n) + 0.5) / static_cast<double>(shift_);
      return std::pow(0.54 - 0.46 * std::cos(phase), 2);
    };
    double mean_weight = 0;
    for (Index n = 0; n < shift_; ++n) mean_weight += weight(n) / static_cast<double>(shift_);
    for (Index n = 0; n < shift_; ++n) {
      rising_[n] = falling_[shift_ - 1 - n] = static_cast<T>(weight(n) / (2 * mean_weight));
    }
  }

  void push(std::span<const T> samples) noexcept {
    for (const T sample : samples) {
      half_[filled_] = sample;
      if (++filled_ < shift_) continue;
      filled_ = 0;
      const T second_half = power(falling_);
      if (first_half_ > 0 && second_half > 0) histogram_.add(power_to_db(first_half_ + second_half));
      first_half_ = power(rising_);
    }
  }

  const LogPowerHistogram& histogram() const noexcept { return histogram_; }

  void reset() noexcept {
    histogram_.clear();
    filled_ = 0;
    first_half_ = 0;
  }

 private:
  T power(const Bins<T>& weights) const noexcept {
    return mean<T>(shift_, [&](auto k) { return weights[k] * square(half_[k]); });
  }

  Index shift_;
  PaddedArray<T> rising_;
  PaddedArray<T> falling_;
  PaddedArray<T> half_;
  Index filled_ = 0;
  T first_half_ = 0;
  LogPowerHistogram histogram_{0.25};
};

/// The easy mode (equation 7). It is really the ratio of total to noise, so it reads high under about 10 dB.
inline double easy_segmental_snr_db(const LogPowerMixture& mixture) noexcept {
  return mixture.noisy_speech.mean_db - mixture.noise.mean_db;
}

/// The compensation mode (equations 12 and 13): the expectation of ln(e^r - 1) for a Gaussian log ratio r.
///
/// The variance d is a difference and may come out negative, so it is clamped. The paper's series blows up as d nears
/// the mean m; there the expectation is integrated instead, with r held to the 0.12 from which the series is valid.
inline double compensated_segmental_snr_db(const LogPowerMixture& mixture) noexcept {
  constexpr double least_ratio = 0.12;
  const double m = std::max(nepers_per_db * easy_segmental_snr_db(mixture), least_ratio);
  const double d = std::pow(nepers_per_db, 2) * std::max(mixture.noisy_speech.variance - mixture.noise.variance, 0.0);
  if (3 * d <= m) {
    const double series = m - 0.7 * std::exp(d / 2 - m) - 0.9 * std::exp(2 * (d - m)) - std::exp(3 * (1.5 * d - m));
    return series / nepers_per_db;
  }

  const Gaussian ratio{1, m, d};
  const auto snr = [](double r) { return r + std::log1p(-std::exp(-r)); };
  constexpr int steps = 200;  // good to 0.01 dB
  const double from = std::max(least_ratio, m - 6 * std::sqrt(d));
  const double step = (m + 6 * std::sqrt(d) - from) / steps;
  double rise = 0;
  for (int i = 0; i < steps; ++i) {
    const double r = from + (i + 0.5) * step;
    rise += ratio.density(r) * (snr(r) - snr(least_ratio)) * step;
  }
  return (snr(least_ratio) + rise) / nepers_per_db;
}

}  // namespace quell::inline QUELL_ISA
