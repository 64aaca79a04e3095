#pragma once

// The small functions that stages' equations share. Those of a Pack are found by argument-dependent lookup.

#include <algorithm>
#include <array>
#include <type_traits>

#include "quell/simd/bins.hpp"
#include "quell/simd/shuffle.hpp"

namespace quell::inline QUELL_ISA {

/// A Pack or a number.
template <class T>
using Operand = std::type_identity_t<Pack<T>>;

template <class T>
QUELL_INLINE Pack<T> square(Pack<T> x) noexcept {
  return x * x;
}

template <class T>
QUELL_INLINE Pack<T> clamp(Pack<T> x, Operand<T> low, Operand<T> high) noexcept {
  return min(max(x, low), high);
}

/// For positive x.
template <class T>
QUELL_INLINE Pack<T> pow(Pack<T> x, Operand<T> exponent) noexcept {
  return exp2(exponent * log2(x));
}

/// Power over power, held within +-120 dB so that its square and its reciprocal stay normal numbers.
template <class T>
QUELL_INLINE Pack<T> ratio(Pack<T> power, Operand<T> reference) noexcept {
  return clamp(power / reference, 1e-12, 1e12);
}

/// The probability whose odds are 2^x.
template <class T>
QUELL_INLINE Pack<T> probability(Pack<T> x) noexcept {
  return 1 / (1 + exp2(min(0 - x, 40)));
}

/// One step of a recursive average: `keep` of the old value, and the rest from the new.
template <class T>
QUELL_INLINE Pack<T> blend(Pack<T> old, Operand<T> fresh, Operand<T> keep) noexcept {
  return multiply_add(old, keep, fresh * (1 - keep));
}

/// Raises positive bins to a power. `to` may be `from`.
///
/// One loop would make a single long chain of operations, of which a processor overlaps few. For the same reason the
/// costly stages are written as several short loops.
template <class T>
QUELL_FLATTEN void raise_to_power(const Bins<T> from, std::type_identity_t<T> exponent, Bins<T> to) noexcept {
  for (const auto k : packs(to)) to[k] = exponent * log2(from[k]);
  for (const auto k : packs(to)) to[k] = exp2(to[k]);
}

/// Multiplies each bin by 2 to the power of its `log2_factor`.
template <class T>
QUELL_FLATTEN void scale_by_exp2(Bins<T> bins, const Bins<T> log2_factor) noexcept {
  for (const auto k : packs(bins)) bins[k] = bins[k] * exp2(log2_factor[k]);
}

/// The number of each lane's bin.
template <class T>
QUELL_INLINE Pack<T> bin_numbers(PackIndex<T> k) noexcept {
  static constexpr std::array<T, max_lanes> lane{0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15};
  return Pack<T>::load(lane.data()) + k.first;
}

/// The mean of `term(k)` over the first `count` bins.
template <class T, class Term>
QUELL_FLATTEN T mean(Index count, Term term) noexcept {
  Pack<T> sum = 0;
  PackIndex<T> k{0};
  for (; k.first + Pack<T>::lanes < count; ++k) sum = sum + term(k);
  return (sum + select(bin_numbers(k) < count, term(k), 0)).sum() / static_cast<T>(count);
}

template <class T>
T mean(const Bins<T>& bins, Index count) noexcept {
  return mean<T>(count, [&bins](PackIndex<T> k) { return bins[k]; });
}

template <class T>
T mean(const Bins<T>& bins) noexcept {
  return mean(bins, bins.size());
}

/// A three-point average that gives `side` to the bins `distance` below and above. The end bins stand in for those
/// beyond them.
template <Index distance = 1, class T>
QUELL_FLATTEN void smooth_across_bins(Bins<T>& bins, std::type_identity_t<T> side = 0.25) noexcept {
  constexpr Index lanes = Pack<T>::lanes;
  T* const data = bins.data();
  const Index size = bins.size();
  const Index last = (size - 1) / lanes * lanes;
  const Pack<T> top = data[size - 1];
  select(bin_numbers(PackIndex<T>{last}) < size, Pack<T>::load(data + last), top).store(data + last);

  // The packs just below, as they were before they were overwritten.
  std::array<Pack<T>, static_cast<std::size_t>(std::max<Index>(distance / lanes, 1))> before;
  before.fill(data[0]);
  for (Index i = 0; i < size; i += lanes) {
    const Index ahead = i + std::max(distance, lanes);
    const Pack<T> here = Pack<T>::load(data + i);
    Pack<T> above = ahead <= last ? Pack<T>::load(data + ahead) : top;
    Pack<T>& oldest = before[static_cast<std::size_t>(i / lanes) % before.size()];
    Pack<T> below = oldest;
    if constexpr (distance < lanes) {
      below = detail::shuffle<[](Index lane) { return lane + Pack<T>::lanes - distance; }>(below, here);
      above = detail::shuffle<[](Index lane) { return lane + distance; }>(here, above);
    }
    multiply_add(below + above, side, here * (1 - 2 * side)).store(data + i);
    oldest = here;
  }
}

/// A triangular average that reaches `reach` bins to either side, where `reach` + 1 is a power of two.
template <Index reach, class T>
void blur_across_bins(Bins<T>& bins) noexcept {
  if constexpr (reach > 1) blur_across_bins<reach / 2>(bins);
  smooth_across_bins<(reach + 1) / 2>(bins);
}

}  // namespace quell::inline QUELL_ISA
