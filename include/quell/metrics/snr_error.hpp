#pragma once

#include <algorithm>
#include <cmath>

#include "quell/core/units.hpp"

namespace quell::inline QUELL_ISA {

struct SnrErrorOptions {
  /// Estimate and reference are raised to this for the two measures in dB. The default is the WMM paper's xi_min.
  double floor_db = -18;
};

/// How far estimates of the a priori SNR lie from the instantaneous one, |S|^2 / |N|^2, over any number of cells.
/// Every measure is 0 until a cell is added.
class SnrError {
 public:
  explicit SnrError(const SnrErrorOptions& options = {}) : floor_(detail::snr_floor<double>(options.floor_db)) {}

  /// Both are linear power ratios.
  void add(double estimate, double reference) noexcept {
    const double ratio = std::max(estimate, tiny) / std::max(reference, tiny);
    const double error_db = power_to_db(std::max(estimate, floor_) / std::max(reference, floor_));
    cells_ += 1;
    divergence_ += ratio - std::log(ratio) - 1;
    error_ += error_db;
    squared_error_ += error_db * error_db;
  }

  /// The mean of r - ln r - 1, with r = estimate / reference and both at least -120 dB. It punishes overestimates most.
  double itakura_saito_distance() const noexcept { return mean(divergence_); }

  /// The variance of the error in dB, in dB squared.
  double log_error_variance() const noexcept {
    return std::max(mean(squared_error_) - mean(error_) * mean(error_), 0.0);
  }

  /// The root mean square of the error in dB.
  double log_spectral_distortion_db() const noexcept { return std::sqrt(mean(squared_error_)); }

 private:
  static constexpr double tiny = 1e-12;

  double mean(double sum) const noexcept { return sum / std::max(cells_, 1.0); }

  double floor_;
  double cells_ = 0;
  double divergence_ = 0;
  double error_ = 0;
  double squared_error_ = 0;
};

}  // namespace quell::inline QUELL_ISA
