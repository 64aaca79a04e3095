#pragma once

#include <concepts>

#include "quell/simd/bin_math.hpp"
#include "quell/simd/padded_array.hpp"

namespace quell::inline QUELL_ISA {

/// Solves the WMM paper's equation 17 in every bin, by Cardano's method. Divided by y K_1, and with t = s / y, it is
///
///     (a + b) t^3 - (2a + b) t^2 + (a - 1) t + 1/2 = 0,    a = y^2 / lambda_N_alpha,    b = y^2 K_2 / K_1
///
/// That is 1/2 at t = 0 and -1/2 at t = 1, so it has three real roots, and only the middle one lies in (0, 1). The
/// textbook formula for that one loses most of its digits in float. The largest root is well apart from the other two,
/// so it is found first, and they follow from their sum and product.
template <std::floating_point T>
class WmmCubic {
 public:
  explicit WmmCubic(Index bins) : u_(bins), v_(bins), largest_(bins) {}

  /// Writes the root in (0, 1) to `t`, for any a and b from 0 to 1e30.
  void solve(const Bins<T>& a, const Bins<T>& b, Bins<T>& t) noexcept {
    // Swapping a and b maps t to 1 - t, so let a be the smaller. The cubic is t^3 - (1 + u) t^2 + (u - v) t + v / 2.
    for (const auto k : packs(t)) {
      const auto v = 1 / clamp(a[k] + b[k], 1e-15, 1e30);
      u_[k] = min(min(a[k], b[k]) * v, 0.5);
      v_[k] = v;
    }
    for (const auto k : packs(t)) largest_[k] = largest_root(u_[k], v_[k]);
    for (const auto k : packs(t)) {
      const auto middle = middle_root(u_[k], v_[k], largest_[k]);
      t[k] = select(b[k] < a[k], 1 - middle, middle);
    }
  }

 private:
  /// Cardano's trigonometric formula.
  QUELL_INLINE static Pack<T> largest_root(Pack<T> u, Pack<T> v) noexcept {
    const auto lean = 0.5 - u;
    const auto spread = square(lean) + 3 * v;
    const auto q = spread + 0.75;
    const auto radius = sqrt(q);
    const auto cosine = lean * (2.25 - spread - 1.5 * v) / (q * radius);

    // The polynomial is 2/3 cos(acos(x) / 3), for the x from -0.2 to 1 that this cubic can give.
    const auto r =
        (1 + u) * (1.0 / 3) + radius * polynomial(cosine, 0.5773505647, 0.111111517, -0.0321139792, 0.01652668553,
                                                  -0.009776476881, 0.004714122932, -0.001146063899);
    if constexpr (std::same_as<T, float>) {
      return r;
    } else {  // one Newton step doubles the digits
      return r - (((r - 1 - u) * r + u - v) * r + 0.5 * v) / ((3 * r - 2 - 2 * u) * r + u - v);
    }
  }

  /// The positive one of the two roots beside the largest, r, by the quadratic formula that does not cancel.
  QUELL_INLINE static Pack<T> middle_root(Pack<T> u, Pack<T> v, Pack<T> r) noexcept {
    const auto half_reciprocal = 0.5 / r;
    const auto sum = u - v + v * half_reciprocal;  // of the two roots, times r
    const auto magnitude = abs(sum) + sqrt(square(sum) + 2 * v * r);
    return select(sum < 0, v / magnitude, magnitude * half_reciprocal);
  }

  PaddedArray<T> u_;
  PaddedArray<T> v_;
  PaddedArray<T> largest_;
};

}  // namespace quell::inline QUELL_ISA
