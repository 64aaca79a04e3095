#pragma once

#include <algorithm>
#include <utility>

#include "quell/prior_snr/learned/features.hpp"
#include "quell/prior_snr/learned/layers.hpp"
#include "quell/prior_snr/learned/weights.hpp"

namespace quell::inline QUELL_ISA::learned {

/// What the layers make of a frame. They are too small to judge each sub-band, so for each band of eight they say how
/// far to trust each feature; that is what clears the noise between harmonics.
template <class T>
class Controls {
 public:
  /// In the order of training/network.py.
  enum Name { peak, posterior, comb, surprise, memory_rate, share_base, share_snr, share_posterior, speech };

  Controls() = default;
  explicit Controls(const Values<float, 240>& outputs) noexcept { std::ranges::copy(outputs, outputs_.begin()); }

  /// The log SNR before any feature counts. Above 2 kHz two sub-bands share a value.
  SubBands<T> base() const noexcept {
    SubBands<T> result;
    spread<1>(outputs_.data(), result.part(0, 64));
    spread<2>(outputs_.data() + 64, result.part(64, 64));
    return result;
  }

  /// Of each sub-band.
  SubBands<T> operator[](Name name) const noexcept {
    SubBands<T> result;
    spread<sub_bands / bands>(of_bands(name), result.bins());
    return result;
  }

  T speech_log_odds() const noexcept { return *of_bands(speech); }

 private:
  static constexpr Index bands = 16;

  const T* of_bands(Name name) const noexcept { return outputs_.data() + 96 + name * bands; }

  Values<T, 240> outputs_{};
};

/// All that the network says of a frame. Odds are natural logarithms.
template <class T>
struct Verdict {
  Controls<T> controls;
  SubBands<T> log_snr{};
  SubBands<T> posterior{};

  T speech_probability() const noexcept { return logistic(Pack<T>(controls.speech_log_odds())).first(); }

  /// The part of each sub-band's power that is noise. One less the gain would be a poor measure of it, since the gain
  /// is made to sound good.
  SubBands<T> noise_share() const noexcept {
    SubBands<T> share = controls[controls.share_base];
    const SubBands<T> by_snr = controls[controls.share_snr];
    const SubBands<T> by_posterior = controls[controls.share_posterior];
    for (const auto k : packs(share))
      share[k] = logistic(share[k] + by_snr[k] * log_snr[k] + by_posterior[k] * posterior[k]);
    return share;
  }
};

/// The network's state, and its step from one frame to the next. training/network.py is its twin.
template <class T>
class Network {
 public:
  void step(const Features<T>& features, Verdict<T>& verdict) noexcept {
    if (!std::exchange(started_, true)) memory_ = features.level;
    verdict.controls = Controls<T>(run_layers(features.summary));
    const Controls<T>& controls = verdict.controls;

    // A running average of each sub-band, whose pace the layers set: a noise tracker that knows what speech is.
    SubBands<T> surprise;
    const SubBands<T> pace = controls[controls.memory_rate];
    for (const auto k : packs(surprise)) {
      const Pack<T> change = features.level[k] - memory_[k];
      memory_[k] = memory_[k] + logistic(pace[k]) * change;
      surprise[k] = clamp(change, -2, 10);
    }

    SubBands<T>& log_snr = verdict.log_snr = controls.base();
    const auto add = [&](const SubBands<T>& trust, const auto& feature) {
      for (const auto k : packs(feature)) log_snr[k] = multiply_add(trust[k], feature[k], log_snr[k]);
    };
    add(controls[controls.peak], features.peak);
    add(controls[controls.posterior], features.posterior);
    add(controls[controls.comb], features.comb);
    add(controls[controls.surprise], std::as_const(surprise));
    verdict.posterior = features.posterior;
  }

 private:
  auto run_layers(const Values<T, 160>& summary) noexcept {
    Values<float, 160> inputs;
    std::ranges::transform(summary, inputs.begin(), [](T value) { return static_cast<float>(value); });
    auto heard = rectified(dense(learned_weights::input, inputs));
    recur(learned_weights::first, heard, first_);
    for (const auto k : packs(heard)) heard[k] = heard[k] + first_[k];
    recur(learned_weights::second, heard, second_);
    return dense(learned_weights::output, rectified(dense(learned_weights::neck, joined(heard, second_))));
  }

  Values<float, 96> first_{};
  Values<float, 96> second_{};
  SubBands<T> memory_{};
  bool started_ = false;
};

}  // namespace quell::inline QUELL_ISA::learned
