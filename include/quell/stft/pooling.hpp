#pragma once

// Between bins and pools, which each stand for a run of neighbouring bins. A run's length is a power of two.

#include "quell/simd/bins.hpp"
#include "quell/simd/shuffle.hpp"

namespace quell::inline QUELL_ISA::detail {

/// One pack of pools: the sums of `term(k)` over each run, for the bins from `first` on.
template <Index run, class T, class Term>
QUELL_INLINE Pack<T> sum_of_runs(PackIndex<T> first, const Term& term) noexcept {
  if constexpr (run == 1) {
    return term(first);
  } else {
    const auto [even, odd] =
        deinterleave(sum_of_runs<run / 2>(first, term),
                     sum_of_runs<run / 2>(PackIndex<T>{first.first + run / 2 * Pack<T>::lanes}, term));
    return even + odd;
  }
}

/// The way back: calls `use(k, values)` for the bins from `first` on, each with the value of its pool.
template <Index run, class T, class Use>
QUELL_INLINE void spread_over_runs(Pack<T> pools, PackIndex<T> first, const Use& use) noexcept {
  if constexpr (run == 1) {
    use(first, pools);
  } else {
    const auto [low, high] = interleave<1>(pools, pools);
    spread_over_runs<run / 2>(low, first, use);
    spread_over_runs<run / 2>(high, PackIndex<T>{first.first + run / 2 * Pack<T>::lanes}, use);
  }
}

}  // namespace quell::inline QUELL_ISA::detail
