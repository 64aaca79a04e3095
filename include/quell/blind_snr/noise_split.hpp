#pragma once

#include <algorithm>
#include <cmath>
#include <span>
#include <vector>

#include "quell/blind_snr/band_frame.hpp"

namespace quell::inline QUELL_ISA::detail {

/// Finds the noise power in each frame of a few seconds of noisy speech.
///
/// A noise floor is blind to clatter, and pauses are too rare at a high SNR, so this uses both. Every cell (a band of
/// a frame) gets a chance of being noise. Near a voice, a cell a little over the floor is speech; elsewhere it takes a
/// far higher level, and one that lasts. The floor is then the mean of the cells, weighted by those chances, and the
/// two steps repeat. Levels are in octaves of power (3 dB) and log odds are to base 2. docs/algorithms.md says how the
/// constants were found.
template <class T>
class NoiseSplit {
 public:
  explicit NoiseSplit(Index max_frames)
      : cues_(static_cast<std::size_t>(max_frames)),
        level_(max_frames * meter_bands),
        chance_(max_frames * meter_bands),
        earlier_(max_frames * meter_bands) {
    for (Index band = 0; band < meter_bands; ++band) {
      const auto number = static_cast<T>(band);
      is_voice_band_[band] = band >= 2 && band < 16;                        // 110 to 1670 Hz
      spread_weight_[band] = band >= 2 && band < 21 ? number * number : 0;  // 110 to 3300 Hz
      speech_odds_[band] = T(-2.89) - T(0.235) * (std::min(number, T(28)) - 12);
    }
    speech_odds_[0] -= 17;  // nobody speaks under 50 Hz
    const T total_weight = meter_bands * mean(spread_weight_);
    for (const auto k : packs(spread_weight_)) spread_weight_[k] = spread_weight_[k] / total_weight;
  }

  /// Writes each frame's noise power, and says whether anything stands out from it as speech would.
  bool operator()(std::span<const BandFrame<T>> frames, std::span<T> noise) noexcept {
    frames_ = frames;
    start_floor();
    for (int round = 0; round < 3; ++round) {
      measure_cues();
      find_voice();
      update_floor();
    }
    follow_noise(noise);
    return holds_speech();
  }

 private:
  /// What one frame tells about all of its cells.
  struct Cues {
    T excess;      ///< power over the floor in the voice bands
    T loudness;    ///< the excess that lasts 80 ms, in octaves over its mean
    T spread;      ///< the share of the speech bands that is over the floor
    T near_voice;  ///< from 0 to 1
  };

  Index count() const noexcept { return std::ssize(frames_); }
  Index bounded(Index t) const noexcept { return std::clamp<Index>(t, 0, count() - 1); }
  Cues& cues(Index t) noexcept { return cues_.data()[t]; }
  Pack<T> power(Index t, PackIndex<T> k) const noexcept {
    return Pack<T>::load(frames_.data()[t].power.data() + k.first);
  }
  // A cell is judged by its neighbours in time. Judged by itself, the noise's own peaks would be dropped from its mean.
  Pack<T> power_around(Index t, PackIndex<T> k) const noexcept {
    return 0.5 * (power(bounded(t - 1), k) + power(bounded(t + 1), k));
  }
  static Bins<T> row(PaddedArray<T>& table, Index t) noexcept {
    return {assume_padded, table.data() + t * meter_bands, meter_bands};
  }

  // The floor starts well under the geometric mean, and so rises towards the noise, not down through the speech.
  void start_floor() noexcept {
    for (const auto k : packs(floor_)) {
      Pack<T> sum = 0;
      for (Index t = 0; t < count(); ++t) sum = sum + (row(level_, t)[k] = log2(power_around(t, k)));
      floor_[k] = exp2(sum / count() - 5.4);
    }
  }

  void measure_cues() noexcept {
    for (const auto k : packs(floor_)) floor_level_[k] = log2(floor_[k]);
    for (Index t = 0; t < count(); ++t) {
      Pack<T> spread = 0;
      Pack<T> excess = 0;
      for (const auto k : packs(floor_)) {
        spread = spread + spread_weight_[k] * clamp(row(level_, t)[k] - floor_level_[k], 0, 1);
        excess = excess + is_voice_band_[k] * max(power_around(t, k) - floor_[k], 0.01 * floor_[k]);
      }
      cues(t).spread = spread.sum();
      cues(t).excess = excess.sum();
    }
    T total = 0;
    for (Index t = 0; t < count(); ++t) {
      T lasting = cues(t).excess;
      for (Index neighbour = t - 2; neighbour <= t + 2; ++neighbour)
        lasting = std::min(lasting, cues(bounded(neighbour)).excess);
      total += cues(t).loudness = lasting;
    }
    for (Index t = 0; t < count(); ++t) {
      cues(t).loudness = std::log2(std::max(cues(t).loudness / total * static_cast<T>(count()), T(1e-20)));
    }
  }

  // Harmonics that stand over the floor mark a voice. So does a pause far under the mean: it shows a high SNR, at which
  // the faint ends of words would otherwise pass for noise.
  void find_voice() noexcept {
    const auto voicing_at = [this](Index t) { return frames_.data()[bounded(t)].voicing; };
    T fading = 0;
    for (Index t = 0; t < count(); ++t) {
      const T voicing = std::min((voicing_at(t - 1) + voicing_at(t) + voicing_at(t + 1)) / 3, T(1.76)) - T(0.6);
      const T odds = T(-6.15) + T(0.47) * cues(t).spread + voicing * (T(5.33) * cues(t).spread - T(3.38)) -
                     T(0.77) * cues(t).loudness;
      cues(t).near_voice = fading = std::max(1 / (1 + std::exp2(-odds)), T(0.952) * fading);
    }
    for (Index t = count() - 2; t >= 0; --t) {
      cues(t).near_voice = std::max(cues(t).near_voice, T(0.917) * cues(t + 1).near_voice);
    }
  }

  void update_floor() noexcept {
    for (const auto k : packs(floor_)) {
      const Pack<T> floor_level = floor_level_[k];
      const Pack<T> band_odds = speech_odds_[k];
      Pack<T> weight = 1e-3;
      Pack<T> sum = weight * floor_[k];
      for (Index t = 0; t < count(); ++t) {
        const Cues& frame = cues(t);
        const T frame_odds = T(11.4) * frame.near_voice - T(4.46) * frame.spread + T(1.13) * frame.loudness;
        const T odds_per_octave = T(1.32) + T(8.07) * frame.near_voice;
        const auto odds = band_odds + frame_odds + odds_per_octave * clamp(row(level_, t)[k] - floor_level, 0.5, 8);
        const auto chance = row(chance_, t)[k] = probability(0 - min(odds, 24));
        sum = sum + chance * power(t, k);
        weight = weight + chance;
      }
      floor_[k] = sum / weight;
    }
  }

  // A cell counts as it is, by its chance of being noise. For the rest, the noise just before and after stands in,
  // scaled down because some speech is always among it.
  void follow_noise(std::span<T> noise) noexcept {
    constexpr double keep = 0.911;
    constexpr double floor_weight = 0.318;
    std::fill_n(noise.data(), count(), T(0));
    for (const auto k : packs(floor_)) {
      Pack<T> sum = 0;
      Pack<T> weight = 0;
      const auto advance = [&](Index t) {
        const Pack<T> chance = row(chance_, t)[k];
        sum = blend(sum, chance * power(t, k), keep);
        weight = blend(weight, chance, keep);
      };
      for (Index t = 0; t < count(); ++t) {
        advance(t);
        row(earlier_, t)[k] = sum;
        row(level_, t)[k] = weight;  // the levels are spent
      }
      sum = weight = 0;
      for (Index t = count() - 1; t >= 0; --t) {
        advance(t);
        const auto around =
            (row(earlier_, t)[k] + sum + floor_weight * floor_[k]) / (row(level_, t)[k] + weight + floor_weight);
        noise.data()[t] += blend(power(t, k), 0.638 * around, row(chance_, t)[k]).sum();
      }
    }
  }

  // Steady noise never lifts the speech bands far over their floor for a tenth of a second.
  bool holds_speech() noexcept {
    for (const auto k : packs(floor_)) floor_level_[k] = 1 / floor_[k];
    T lasting = 0;
    for (Index t = 0; t < count(); ++t) {
      cues(t).excess = mean<T>(
          23, [&](auto k) { return select(bin_numbers(k) < 2, 0, clamp(power(t, k) * floor_level_[k] - 3, 0, 5)); });
      T least = cues(t).excess;
      for (Index neighbour = t - 4; neighbour < t; ++neighbour)
        least = std::min(least, neighbour < 0 ? 0 : cues(neighbour).excess);
      lasting = std::max(lasting, least);
    }
    return lasting > T(0.25);
  }

  std::span<const BandFrame<T>> frames_;
  std::vector<Cues> cues_;
  PaddedArray<T> level_;
  PaddedArray<T> chance_;
  PaddedArray<T> earlier_;
  PaddedArray<T> floor_{meter_bands};
  PaddedArray<T> floor_level_{meter_bands};
  PaddedArray<T> is_voice_band_{meter_bands};
  PaddedArray<T> spread_weight_{meter_bands};
  PaddedArray<T> speech_odds_{meter_bands};
};

}  // namespace quell::inline QUELL_ISA::detail
