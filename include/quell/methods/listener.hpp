#pragma once

#include <algorithm>
#include <span>

#include "quell/blind_snr/mean_spectrum.hpp"
#include "quell/blind_snr/segmenter.hpp"
#include "quell/blind_snr/speech_tally.hpp"
#include "quell/methods/standard.hpp"
#include "quell/stft/analyzer.hpp"

namespace quell::inline QUELL_ISA::detail {

template <class T>
struct Findings {
  MeanSpectrum<T> spectrum;
  SpeechTally<T> tally;
  Segmenter segmenter;
};

/// The SNR meter's pass over a recording: the default denoiser's tracker and network, and sums of what they find.
///
/// A trimmed clip opens in speech, before anything is known of its noise. So the opening is held back, and played
/// backwards to the stages before it is counted. A mere verdict on speech is not worth that cost.
template <class T>
class Listener {
 public:
  Listener(const FrameLayout& layout, const SnrMeterOptions& options)
      : wants_only_a_verdict_(options.method != SnrMethod::standard && !options.keep_segments),
        opening_(wants_only_a_verdict_ ? 0 : layout.frames_in(opening_ms) * layout.hop_size()),
        analyzer_(layout, {.skip_near_silence = true}),
        tracker_(standard_tracker<T>(layout)),
        network_(layout),
        noise_power_(layout.bins()),
        findings_{MeanSpectrum<T>(layout), SpeechTally<T>(layout), Segmenter(layout, options.keep_segments)} {}

  /// One hop.
  void push(std::span<const T> hop) noexcept {
    if (held_ == opening_.size()) return count(hop);
    std::ranges::copy(hop, opening_.data() + held_);
    held_ += std::ssize(hop);
    if (held_ == opening_.size()) go_over_opening();
  }

  /// Of all hops so far.
  const Findings<T>& findings() noexcept {
    if (counted_ != held_) go_over_opening();
    return findings_;
  }

  void reset() noexcept {
    held_ = 0;
    go_over_opening();
  }

 private:
  static constexpr double opening_ms = 3000;

  void go_over_opening() noexcept {
    analyzer_.reset();
    tracker_.reset();
    network_.reset();
    findings_.spectrum.reset();
    findings_.tally.reset();
    findings_.segmenter.reset();

    const std::span<const T> opening(opening_.data(), static_cast<std::size_t>(held_));
    reverse_samples(opening_.data(), held_, 1);
    analyzer_.push(opening, [this](Frame<T>& frame) { judge(frame); });
    analyzer_.rewind();
    reverse_samples(opening_.data(), held_, 1);
    count(opening);
    counted_ = held_;
  }

  void judge(Frame<T>& frame) noexcept {
    tracker_.process(frame);
    network_.process(frame);
  }

  void count(std::span<const T> samples) noexcept {
    analyzer_.push(samples, [this](Frame<T>& frame) {
      findings_.spectrum.add([&](auto k) { return frame.periodogram[k]; });
      if (wants_only_a_verdict_ && findings_.segmenter.found_speech()) return;
      judge(frame);
      network_.measure_noise_share(frame, noise_power_);
      for (const auto k : packs(noise_power_)) noise_power_[k] = noise_power_[k] * frame.periodogram[k];
      findings_.tally.add(frame, noise_power_);
      findings_.segmenter.add(frame.time_s, frame.speech_probability[0]);
    });
  }

  bool wants_only_a_verdict_;
  PaddedArray<T> opening_;
  Index held_ = 0;     // samples of the opening
  Index counted_ = 0;  // of those
  Analyzer<T> analyzer_;
  SpeechPresenceNoise<T> tracker_;
  LearnedSnr<T> network_;
  PaddedArray<T> noise_power_;
  Findings<T> findings_;
};

}  // namespace quell::inline QUELL_ISA::detail
