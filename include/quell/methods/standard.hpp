#pragma once

#include "quell/core/chain.hpp"
#include "quell/gain/high_pass.hpp"
#include "quell/gain/wiener.hpp"
#include "quell/noise/speech_presence.hpp"
#include "quell/prior_snr/learned/learned.hpp"

namespace quell::inline QUELL_ISA {

template <std::floating_point T>
using StandardChain = Chain<SpeechPresenceNoise<T>, LearnedSnr<T>, WienerGain<T>, HighPass<T>>;

/// Whether the chain leaves in `speech_probability` the chance that the whole frame holds speech, for `levels()`.
inline constexpr bool standard_chain_detects_speech = true;

/// The tracker that the network was trained after.
template <std::floating_point T>
SpeechPresenceNoise<T> standard_tracker(const FrameLayout& layout) {
  return SpeechPresenceNoise<T>(layout, {.trusts_steady_noise = true});
}

/// The default method, but for its attenuation limit.
template <std::floating_point T>
StandardChain<T> standard_chain(const FrameLayout& layout) {
  return standard_tracker<T>(layout) | LearnedSnr<T>(layout) | WienerGain<T>(layout) | HighPass<T>(layout);
}

}  // namespace quell::inline QUELL_ISA
