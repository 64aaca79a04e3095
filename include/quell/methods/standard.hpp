#pragma once

#include "quell/methods/statistical.hpp"

namespace quell::inline QUELL_ISA {

template <std::floating_point T>
using StandardChain = StatisticalChain<T>;

/// Whether the chain leaves in `speech_probability` the chance that the whole frame holds speech, for `levels()`.
inline constexpr bool standard_chain_detects_speech = false;

/// The default method, but for its attenuation limit.
template <std::floating_point T>
StandardChain<T> standard_chain(const FrameLayout& layout) {
  return statistical_chain<T>(layout);
}

}  // namespace quell::inline QUELL_ISA
