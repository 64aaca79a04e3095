#pragma once

#include <algorithm>
#include <cstdint>

#include "quell/blind_snr/mean_spectrum.hpp"
#include "quell/core/frame.hpp"

namespace quell::inline QUELL_ISA::detail {

/// Sums over frames whose power has been split into speech and noise.
template <class T>
class SpeechTally {
 public:
  explicit SpeechTally(const FrameLayout& layout)
      : layout_(layout), hangover_frames_(layout.frames_in(200)), noise_(layout) {}

  void add(const Frame<T>& frame, const Bins<T>& noise_power) noexcept {
    noise_.add([&](auto k) { return noise_power[k]; });
    if (frame.speech_probability[0] >= T(0.5)) {
      const double noise = mean_over_spectrum(layout_, noise_power);
      const double speech = mean_over_spectrum(layout_, frame.periodogram) - noise;
      counts_.spoken += 1;
      counts_.spoken_snr_db += std::max(bounded_ratio_db(speech, noise), least_frame_snr_db);
      counts_.active_until = frame.index + 1 + hangover_frames_;
    }
    counts_.active += frame.index < counts_.active_until ? 1 : 0;
  }

  const MeanSpectrum<T>& noise() const noexcept { return noise_; }

  // These need a frame of speech.
  double active_fraction() const noexcept { return counts_.active / static_cast<double>(noise_.frames()); }
  double segmental_snr_db() const noexcept { return counts_.spoken_snr_db / counts_.spoken; }

  void reset() noexcept {
    noise_.reset();
    counts_ = {};
  }

 private:
  static constexpr double least_frame_snr_db = -10;

  struct Counts {
    double spoken = 0;
    double spoken_snr_db = 0;
    double active = 0;
    std::int64_t active_until = 0;
  };

  FrameLayout layout_;
  Index hangover_frames_;
  MeanSpectrum<T> noise_;
  Counts counts_;
};

}  // namespace quell::inline QUELL_ISA::detail
