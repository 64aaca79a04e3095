#pragma once

#include "quell/core/chain.hpp"
#include "quell/gain/clean_speech_guard.hpp"
#include "quell/gain/high_pass.hpp"
#include "quell/gain/onset_guard.hpp"
#include "quell/gain/residual_floor.hpp"
#include "quell/gain/wiener.hpp"
#include "quell/noise/speech_presence.hpp"
#include "quell/prior_snr/learned/learned.hpp"

namespace quell::inline QUELL_ISA {

template <std::floating_point T>
using StandardChain = Chain<SpeechPresenceNoise<T>, LearnedSnr<T>, WienerGain<T>, OnsetGuard<T>, CleanSpeechGuard<T>,
                            HighPass<T>, ResidualFloor<T>>;

/// The tracker that the network was trained after.
template <std::floating_point T>
SpeechPresenceNoise<T> standard_tracker(const FrameLayout& layout) {
  return SpeechPresenceNoise<T>(layout, {.trusts_steady_noise = true});
}

/// The default method, but for its attenuation limit. The guards keep what the network would take for noise: the
/// first instant of a word, and the breath and faint endings of a good recording.
template <std::floating_point T>
StandardChain<T> standard_chain(const FrameLayout& layout) {
  return standard_tracker<T>(layout) | LearnedSnr<T>(layout) | WienerGain<T>(layout) | OnsetGuard<T>(layout) |
         CleanSpeechGuard<T>(layout, {.clean_snr_db = 41, .slope = 1, .only_faint_sounds = true}) |
         HighPass<T>(layout) | ResidualFloor<T>(layout);
}

}  // namespace quell::inline QUELL_ISA
