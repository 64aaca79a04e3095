#pragma once

#include <algorithm>
#include <cmath>

#include "quell/core/frame.hpp"
#include "quell/prior_snr/learned/pitch.hpp"
#include "quell/prior_snr/learned/sub_bands.hpp"

namespace quell::inline QUELL_ISA::learned {

/// The hop that the network was trained on.
inline constexpr double hop_ms = 16;

/// How many of a layout's hops come nearest to one of the network's.
inline Index hops_per_step(const FrameLayout& layout) noexcept { return layout.frames_in(hop_ms); }

/// What the network gets of a frame. Levels are logarithms of power, to base 2.
template <class T>
struct Features {
  /// For the layers: the spectrum in 96 bands and the noise in 32, against the running level; 24 of pitch; how far
  /// that level has fallen; and whether the latency is low, since a short synthesis window asks for other gains.
  Values<T, 160> summary;
  /// The only one that depends on the signal's level. The network uses just its changes.
  SubBands<T> level;
  SubBands<T> peak;       ///< over the neighbouring sub-bands
  SubBands<T> posterior;  ///< over the tracked noise, but never far under 0
  Values<T, single_bins> comb;
};

/// Makes the Features, for the library and for its training alike.
template <class T>
class FrontEnd {
 public:
  explicit FrontEnd(const FrameLayout& layout)
      : map_(layout),
        follow_(static_cast<T>(1 - layout.keep(1600))),
        forget_(static_cast<T>(layout.keep(6000))),
        low_latency_(layout.window() == Window::low_latency) {}

  void measure(const Frame<T>& frame, Features<T>& features) noexcept {
    SubBands<T> power;
    SubBands<T> noise;
    map_.gather(frame.periodogram, power);
    map_.gather(frame.noise_psd, noise);
    const T running_power = follow_level(power);
    // 66 dB down, so that a band that is empty looks the same whatever emptied it.
    const Pack<T> floor = running_power * T(0x1p-22);
    for (const auto k : packs(power)) {
      power[k] = max(power[k], floor);
      noise[k] = max(noise[k], floor);
    }

    auto& [summary, level, peak, posterior, comb] = features;
    for (const auto k : packs(power)) level[k] = log2<T>(power[k]);
    for (const auto k : packs(power)) posterior[k] = log2(0.5 + 0.5 * min(power[k] / noise[k], 4096));
    SubBands<T> envelope = level;
    Bins<T> envelope_bins = envelope.bins();
    blur_across_bins<3>(envelope_bins);
    for (const auto k : packs(power)) peak[k] = clamp(level[k] - envelope[k], -6, 6);

    Values<T, single_bins> ripple;  // trusted where it stands over the noise
    for (const auto k : packs(ripple)) ripple[k] = peak[k] * clamp(0.3 + 0.35 * posterior[k], 0.3, 1);
    pitch_.find(ripple, summary.part(128, 32), comb);

    Values<T, 32> coarse_noise;
    pool<4>(noise.data(), coarse_noise.bins());
    pool<1>(level.data(), summary.part(0, 64));
    pool<2>(level.data() + 64, summary.part(64, 32));
    for (const auto k : packs(coarse_noise)) summary.part(96, 32)[k] = log2<T>(coarse_noise[k]);
    const Pack<T> centre = log2(Pack<T>(running_power)) - 6;
    for (const auto k : Packs<T>{128}) summary[k] = min(0.2 * (summary[k] - centre), 4);
    summary.data()[152] = fall_in_level();
    summary.data()[153] = low_latency_ ? 1 : 0;
  }

  const SubBandMap<T>& map() const noexcept { return map_; }

  void reset() noexcept {
    pitch_.reset();
    weight_ = 1;
    highest_ = 0;
  }

 private:
  /// The square of the mean amplitude from 90 Hz to 4 kHz: of all frames at first, and then of the last second or two.
  T follow_level(const SubBands<T>& power) noexcept {
    const T latest = std::sqrt(mean<T>(96, [&](auto k) { return select(bin_numbers(k) < 3, 0, power[k]); }));
    // The cap keeps one wild sample from setting the level for long.
    amplitude_ = weight_ == 1 ? latest : amplitude_ + weight_ * (std::min(latest, 100 * amplitude_) - amplitude_);
    weight_ = std::max(follow_, weight_ / (1 + weight_));
    return amplitude_ * amplitude_;
  }

  /// From 0 to 2, since the running level was at its highest. Late in a pause it tells babble from the talker.
  T fall_in_level() noexcept {
    highest_ = std::clamp(forget_ * highest_, amplitude_, 9 * amplitude_);
    return std::sqrt(highest_ / amplitude_) - 1;
  }

  SubBandMap<T> map_;
  PitchFinder<T> pitch_;
  T follow_;
  T forget_;
  bool low_latency_;
  T weight_ = 1;
  T amplitude_ = 0;
  T highest_ = 0;
};

}  // namespace quell::inline QUELL_ISA::learned
