#pragma once

#include <utility>

#include "quell/core/chain.hpp"
#include "quell/gain/wiener.hpp"
#include "quell/noise/held.hpp"
#include "quell/prior_snr/decision_directed.hpp"
#include "quell/prior_snr/musical_noise.hpp"

namespace quell::inline QUELL_ISA {

template <std::floating_point T>
using SteadyChain = Chain<HeldNoise<T>, DecisionDirectedSnr<T>, MusicalNoiseControl<T>, WienerGain<T>>;

/// Method::steady, but for its attenuation limit. No stage here assumes speech. Give its Stream
/// `{.skip_near_silence = false}`, since a quiet passage is no gap.
template <std::floating_point T>
SteadyChain<T> steady_chain(const FrameLayout& layout, HeldNoise<T> noise) {
  // These settings keep the gain of noise alone under the usual limit, where it cannot make musical tones.
  return SteadyChain<T>(std::move(noise), DecisionDirectedSnr<T>(layout, {.weight = 0.99, .min_snr_db = -40}),
                        MusicalNoiseControl<T>(layout, {.strength = 1, .least_support = 0.1}), WienerGain<T>(layout));
}

}  // namespace quell::inline QUELL_ISA
