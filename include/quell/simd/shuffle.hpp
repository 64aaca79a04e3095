#pragma once

// Moves values between the lanes of packs.

#include <array>
#include <cstddef>
#include <utility>

#include "quell/simd/pack.hpp"

namespace quell::inline QUELL_ISA::detail {

/// Lane i of the result is lane `pick(i)` of a followed by b. Eigen has no such shuffle, but compilers do.
template <auto pick, class T>
QUELL_INLINE Pack<T> shuffle(Pack<T> a, Pack<T> b) noexcept {
  constexpr auto lanes = static_cast<std::size_t>(Pack<T>::lanes);
#if defined(__clang__) || (defined(__GNUC__) && __GNUC__ >= 12)
  if constexpr (lanes > 1) {
    return [&]<std::size_t... i>(std::index_sequence<i...>) {
      return Pack<T>::of(__builtin_shufflevector(a.packet, b.packet, pick(static_cast<Index>(i))...));
    }(std::make_index_sequence<lanes>{});
  }
#endif
  std::array<T, 2 * lanes> both{};
  std::array<T, lanes> picked{};
  a.store(both.data());
  b.store(both.data() + lanes);
  for (std::size_t i = 0; i < lanes; ++i) picked[i] = both[static_cast<std::size_t>(pick(static_cast<Index>(i)))];
  return Pack<T>::load(picked.data());
}

/// Takes `run` lanes from a, then `run` from b, and so on, until both packs are used up.
template <Index run, class T>
QUELL_INLINE std::array<Pack<T>, 2> interleave(Pack<T> a, Pack<T> b) noexcept {
  if constexpr (run >= Pack<T>::lanes) {
    return {a, b};
  } else {
    constexpr auto low = [](Index i) { return i / (2 * run) * run + i % run + i / run % 2 * Pack<T>::lanes; };
    constexpr auto high = [](Index i) { return decltype(low){}(i + Pack<T>::lanes); };
    return {shuffle<low>(a, b), shuffle<high>(a, b)};
  }
}

/// Undoes `interleave<1>`: the even lanes of a and b, then the odd ones.
template <class T>
QUELL_INLINE std::array<Pack<T>, 2> deinterleave(Pack<T> a, Pack<T> b) noexcept {
  return {shuffle<[](Index i) { return 2 * i; }>(a, b), shuffle<[](Index i) { return 2 * i + 1; }>(a, b)};
}

}  // namespace quell::inline QUELL_ISA::detail
