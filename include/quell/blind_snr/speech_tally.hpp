#pragma once

#include <algorithm>
#include <numeric>
#include <span>
#include <vector>

#include "quell/blind_snr/noise_split.hpp"

namespace quell::inline QUELL_ISA::detail {

/// Sums over frames, from which every measure follows.
struct SpeechTotals {
  double frames = 0;
  double power = 0;
  double noise_power = 0;
  double active_frames = 0;
  double spoken_frames = 0;
  double spoken_snr_db = 0;
};

/// Collects frames, and folds them into SpeechTotals some seconds at a time, so that memory stays fixed.
template <class T>
class SpeechTally {
 public:
  explicit SpeechTally(const FrameLayout& layout)
      : block_frames_(layout.frames_in(8000)),
        hangover_frames_(layout.frames_in(200)),
        // A block is cut only with half a block to spare, so the last one is never short.
        frames_(static_cast<std::size_t>(block_frames_ * 3 / 2)),
        noise_(frames_.size()),
        split_(std::ssize(frames_)) {}

  void add(const BandFrame<T>& frame) noexcept {
    frames_.data()[waiting_++] = frame;
    if (waiting_ < std::ssize(frames_)) return;
    fold(block_frames_, totals_);
    std::copy(frames_.begin() + block_frames_, frames_.end(), frames_.begin());
    waiting_ -= block_frames_;
  }

  /// With the frames that are still waiting.
  SpeechTotals totals() noexcept {
    SpeechTotals totals = totals_;
    if (waiting_ > 0) fold(waiting_, totals);
    return totals;
  }

  void reset() noexcept {
    totals_ = {};
    waiting_ = 0;
  }

 private:
  void fold(Index count, SpeechTotals& totals) noexcept {
    const bool holds_speech = split_({frames_.data(), static_cast<std::size_t>(count)}, noise_);
    const auto power_at = [this](Index t) {
      const auto& bands = frames_.data()[t].power;
      return static_cast<double>(mean<T>(meter_bands, [&](auto k) { return Pack<T>::load(bands.data() + k.first); })) *
             meter_bands;
    };
    double power = 0;
    for (Index t = 0; t < count; ++t) power += power_at(t);
    totals.frames += static_cast<double>(count);
    totals.power += power;
    if (!holds_speech) {
      totals.noise_power += power;
      return;
    }

    // Breath and the tails of words fill even the best pauses, about 30 dB under the speech.
    const double measured = std::accumulate(noise_.data(), noise_.data() + count, 0.0);
    const double noise = std::min(std::max(measured - 1e-3 * (power - measured), 0.56 * measured), 0.97 * power);
    totals.noise_power += noise;

    const double spoken_threshold = db_to_power(-15) * (power - noise) / static_cast<double>(count);
    Index active_until = 0;
    for (Index t = 0; t < count; ++t) {
      const double frame_noise = noise_.data()[t] * noise / measured;
      const double speech = power_at(t) - frame_noise;
      if (speech > std::max(spoken_threshold, 0.3 * frame_noise)) {
        totals.spoken_frames += 1;
        totals.spoken_snr_db += power_to_db(speech / frame_noise);
        active_until = t + 1 + hangover_frames_;
      }
      totals.active_frames += t < active_until ? 1 : 0;
    }
  }

  Index block_frames_;
  Index hangover_frames_;
  std::vector<BandFrame<T>> frames_;
  std::vector<T> noise_;
  NoiseSplit<T> split_;
  Index waiting_ = 0;
  SpeechTotals totals_;
};

}  // namespace quell::inline QUELL_ISA::detail
