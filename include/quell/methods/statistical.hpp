#pragma once

#include "quell/core/chain.hpp"
#include "quell/gain/clean_speech_guard.hpp"
#include "quell/gain/high_pass.hpp"
#include "quell/gain/parametric.hpp"
#include "quell/gain/pause_gate.hpp"
#include "quell/noise/speech_presence.hpp"
#include "quell/prior_snr/cepstral.hpp"
#include "quell/prior_snr/decision_directed.hpp"
#include "quell/prior_snr/geometric_mean.hpp"
#include "quell/prior_snr/musical_noise.hpp"
#include "quell/prior_snr/recent_speech.hpp"
#include "quell/prior_snr/speech_spectrum.hpp"

namespace quell::inline QUELL_ISA {

template <std::floating_point T>
using StatisticalChain = Chain<SpeechPresenceNoise<T>, GeometricMean<CepstralSnr<T>, DecisionDirectedSnr<T>>,
                               MusicalNoiseControl<T>, SpeechSpectrumPrior<T>, RecentSpeechPrior<T>, ParametricGain<T>,
                               CleanSpeechGuard<T>, PauseGate<T>, HighPass<T>>;

/// Method::statistical, but for its attenuation limit. The stages' default options were searched for together, for this
/// chain; docs/algorithms.md says how.
template <std::floating_point T>
StatisticalChain<T> statistical_chain(const FrameLayout& layout) {
  DecisionDirectedSnr<T> steady_snr(layout, {.min_snr_db = -10});
  // The gate comes after the guard, so that pauses rest on the limit however loud the last talker was.
  return StatisticalChain<T>(
      SpeechPresenceNoise<T>(layout, {.trusts_steady_noise = true}),
      GeometricMean(layout, CepstralSnr<T>(layout), std::move(steady_snr), {.second_weight = 0.44}),
      MusicalNoiseControl<T>(layout), SpeechSpectrumPrior<T>(layout), RecentSpeechPrior<T>(layout),
      ParametricGain<T>(layout), CleanSpeechGuard<T>(layout, {.clean_snr_db = 45}), PauseGate<T>(layout),
      HighPass<T>(layout));
}

}  // namespace quell::inline QUELL_ISA
