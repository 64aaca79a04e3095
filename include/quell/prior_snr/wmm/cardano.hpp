#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <concepts>
#include <limits>
#include <numbers>
#include <span>

#include "quell/simd/bin_math.hpp"

namespace quell::inline QUELL_ISA {

/// Up to three real roots in rising order, repeated by multiplicity where rounding leaves them real.
template <std::floating_point T>
class RealRoots {
 public:
  void insert(T root) noexcept {
    std::size_t at = size_++;
    for (; at > 0 && roots_[at - 1] > root; --at) roots_[at] = roots_[at - 1];
    roots_[at] = root;
  }
  std::size_t size() const noexcept { return size_; }
  T operator[](std::size_t i) const noexcept { return roots_[i]; }
  const T* begin() const noexcept { return roots_.data(); }
  const T* end() const noexcept { return roots_.data() + size_; }

 private:
  std::array<T, 3> roots_{};
  std::size_t size_ = 0;
};

/// The real roots of a x^2 + b x + c, by the formula that avoids cancellation. `a` may be zero.
template <std::floating_point T>
RealRoots<T> quadratic_roots(T a, T b, T c) noexcept {
  RealRoots<T> roots;
  const T discriminant = b * b - 4 * a * c;
  if (a == 0) {
    if (b != 0) roots.insert(-c / b);
  } else if (discriminant >= -8 * std::numeric_limits<T>::epsilon() * b * b) {
    const T q = -(b + std::copysign(std::sqrt(std::max(discriminant, T(0))), b)) / 2;
    roots.insert(q / a);
    roots.insert(q == 0 ? 0 : c / q);
  }
  return roots;
}

/// The real roots of a x^3 + b x^2 + c x + d. `a` may be zero.
///
/// Cardano's formulas are accurate only for the root of largest magnitude, so the others come from the quadratic that
/// is left when it is divided out.
template <std::floating_point T>
RealRoots<T> cubic_roots(T a, T b, T c, T d) noexcept {
  if (a == 0) return quadratic_roots(b, c, d);
  using Wide = long double;
  const Wide shift = Wide{b} / a / 3;
  const Wide linear = Wide{c} / a;
  const Wide constant = Wide{d} / a;
  const Wide q = shift * shift - linear / 3;
  const Wide r = shift * shift * shift - (shift * linear - constant) / 2;

  Wide root = 0;
  if (r * r < q * q * q) {
    const Wide angle = std::acos(std::clamp<Wide>(r / (q * std::sqrt(q)), -1, 1)) / 3;
    const Wide lowest = -2 * std::sqrt(q) * std::cos(angle) - shift;
    const Wide highest = -2 * std::sqrt(q) * std::cos(angle + 2 * std::numbers::pi_v<Wide> / 3) - shift;
    root = std::abs(lowest) > std::abs(highest) ? lowest : highest;
  } else {
    const Wide s = -std::copysign(std::cbrt(std::abs(r) + std::sqrt(r * r - q * q * q)), r);
    root = (s == 0 ? 0 : s + q / s) - shift;
  }

  // The other two roots have this sum and product. Each form is free of cancellation on its side of the test.
  Wide sum = -3 * shift - root;
  Wide product = linear - sum * root;
  if (std::abs(root * root * root) > std::abs(constant)) {
    product = -constant / root;
    sum = (linear - product) / root;
  } else if (product != 0) {
    root = -constant / product;
  }
  RealRoots<T> roots;
  roots.insert(static_cast<T>(root));
  for (const Wide other : quadratic_roots<Wide>(1, -sum, product)) roots.insert(static_cast<T>(other));
  return roots;
}

namespace detail {

// The WMM's cubic, for a <= b, is t^3 - (1 + u) t^2 + (u - v) t + v / 2, with u = a / (a + b) and v = 1 / (a + b).

template <class T>
QUELL_INLINE Pack<T> largest_wmm_root(Pack<T> u, Pack<T> v) noexcept {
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

/// From the largest root, r.
template <class T>
QUELL_INLINE Pack<T> middle_wmm_root(Pack<T> u, Pack<T> v, Pack<T> r) noexcept {
  const auto half_reciprocal = 0.5 / r;
  const auto sum = u - v + v * half_reciprocal;  // of the other two roots, times r
  const auto magnitude = abs(sum) + sqrt(square(sum) + 2 * v * r);
  return select(sum < 0, v / magnitude, magnitude * half_reciprocal);
}

}  // namespace detail

/// The one root in (0, 1) of (a + b) t^3 - (2a + b) t^2 + (a - 1) t + 1/2, for a and b from 0 to 1e30, in every lane.
/// This is the WMM paper's equation 17 with t = s / y.
///
/// The textbook formula for this middle root loses most digits in float. The largest root is well apart from the other
/// two, so it is found first, and they follow from their sum and product.
template <std::floating_point T>
QUELL_INLINE Pack<T> wmm_cubic_root(Pack<T> a, Pack<T> b) noexcept {
  const auto v = 1 / clamp(a + b, 1e-15, 1e30);
  const auto u = min(min(a, b) * v, 0.5);
  const auto t = detail::middle_wmm_root(u, v, detail::largest_wmm_root(u, v));
  return select(b < a, 1 - t, t);  // swapping a and b maps t to 1 - t
}

/// The same for whole arrays. It stops at the end of the shortest.
template <std::floating_point T>
void wmm_cubic_roots(std::span<const T> a, std::span<const T> b, std::span<T> roots) noexcept {
  const Index size = std::min({std::ssize(a), std::ssize(b), std::ssize(roots)});
  Index i = 0;
  for (; i + Pack<T>::lanes <= size; i += Pack<T>::lanes) {
    wmm_cubic_root(Pack<T>::load(a.data() + i), Pack<T>::load(b.data() + i)).store(roots.data() + i);
  }
  for (; i < size; ++i) roots.data()[i] = wmm_cubic_root<T>(a.data()[i], b.data()[i]).first();
}

}  // namespace quell::inline QUELL_ISA
