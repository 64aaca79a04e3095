#pragma once

#include <algorithm>
#include <cmath>
#include <numbers>

#include "quell/detail/require.hpp"

namespace quell::inline QUELL_ISA {

inline constexpr double nepers_per_db = std::numbers::ln10 / 10;
inline constexpr double octaves_per_db = nepers_per_db * std::numbers::log2e;

inline double db_to_power(double db) noexcept { return std::exp(db * nepers_per_db); }
inline double db_to_amplitude(double db) noexcept { return db_to_power(db / 2); }
inline double power_to_db(double power) noexcept { return 10 * std::log10(power); }

namespace detail {

/// The ratio of two powers, of which one may be zero, held within +-120 dB.
inline double bounded_ratio_db(double power, double reference) noexcept {
  return power_to_db(std::max(power, 1e-12 * reference) / std::max(reference, 1e-12 * power));
}

/// The xi_min of an a priori SNR estimator.
template <class T>
T snr_floor(double min_snr_db) {
  require_within(min_snr_db, -60, 0, "min_snr_db must be from -60 to 0");
  return static_cast<T>(db_to_power(min_snr_db));
}

}  // namespace detail
}  // namespace quell::inline QUELL_ISA
