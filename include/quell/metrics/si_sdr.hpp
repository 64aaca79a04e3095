#pragma once

#include <optional>

#include "quell/core/units.hpp"

namespace quell::inline QUELL_ISA {

/// The scale-invariant signal-to-distortion ratio: the power of the best-fitting multiple of the clean signal over the
/// power of what is left, with both means removed. It is held within +-120 dB.
class SiSdr {
 public:
  void add(double clean, double processed) noexcept {
    count_ += 1;
    clean_ += clean;
    processed_ += processed;
    clean_squares_ += clean * clean;
    processed_squares_ += processed * processed;
    products_ += clean * processed;
  }

  /// Empty if either signal is constant.
  std::optional<double> db() const noexcept {
    if (count_ == 0) return std::nullopt;
    const double clean_energy = clean_squares_ - clean_ * clean_ / count_;
    const double processed_energy = processed_squares_ - processed_ * processed_ / count_;
    if (clean_energy <= 1e-12 * clean_squares_ || processed_energy <= 1e-12 * processed_squares_) return std::nullopt;
    const double shared = products_ - clean_ * processed_ / count_;
    const double target_energy = shared * shared / clean_energy;
    return detail::bounded_ratio_db(target_energy, processed_energy - target_energy);
  }

 private:
  double count_ = 0;
  double clean_ = 0;
  double processed_ = 0;
  double clean_squares_ = 0;
  double processed_squares_ = 0;
  double products_ = 0;
};

}  // namespace quell::inline QUELL_ISA
