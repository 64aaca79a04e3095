#pragma once

// The upper tail of the standard normal distribution and its inverse, by formulas 26.2.17 and 26.2.23 of Abramowitz and
// Stegun's Handbook of Mathematical Functions. A tail keeps its digits where a CDF would round to 1.

#include <numbers>

#include "quell/simd/bin_math.hpp"

namespace quell::inline QUELL_ISA {

/// The chance of exceeding z. From -4 to 12 it is the exact tail of a value within 0.01 of z; above, it stays as at 12.
template <class T>
QUELL_INLINE Pack<T> normal_tail(Pack<T> z) noexcept {
  const auto distance = min(abs(z), 12);
  const auto density =
      exp2(square(distance) * (-0.5 * std::numbers::log2e)) * (std::numbers::inv_sqrtpi / std::numbers::sqrt2);
  const auto t = 1 / (1 + 0.2316419 * distance);
  const auto beyond = density * t * polynomial(t, 0.319381530, -0.356563782, 1.781477937, -1.821255978, 1.330274429);
  return select(z < 0, 1 - beyond, beyond);
}

/// The z, to within 0.001, that is exceeded with this chance. It is finite for any chance, even outside (0, 1).
template <class T>
QUELL_INLINE Pack<T> inverse_normal_tail(Pack<T> chance) noexcept {
  const auto t = sqrt(log2(max(min(chance, 1 - chance), 1e-36)) * (-2 * std::numbers::ln2));
  const auto distance =
      t - polynomial(t, 2.515517, 0.802853, 0.010328) / polynomial(t, 1, 1.432788, 0.189269, 0.001308);
  return select(chance < 0.5, distance, 0 - distance);
}

}  // namespace quell::inline QUELL_ISA
