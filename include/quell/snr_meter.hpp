#pragma once

#include <algorithm>
#include <optional>
#include <span>

#include "quell/blind_snr/broadband.hpp"
#include "quell/blind_snr/dc_remover.hpp"
#include "quell/blind_snr/estimate.hpp"
#include "quell/blind_snr/speech_tally.hpp"
#include "quell/stft/analyzer.hpp"

namespace quell::inline QUELL_ISA {

/// Measures the SNR of one channel of speech with no reference, in fixed memory. Only construction allocates.
template <std::floating_point T>
class SnrMeter {
 public:
  explicit SnrMeter(const SnrMeterOptions& options)
      : layout_({.sample_rate = options.sample_rate}), method_(options.method) {
    if (method_ != SnrMethod::standard) levels_.emplace(options.sample_rate);
  }

  /// Blocks of any size. For one channel of interleaved audio, start at that channel and pass the number of channels.
  void push(std::span<const T> samples, int stride = 1) noexcept {
    stride = std::max(stride, 1);
    const Index count = (std::ssize(samples) + stride - 1) / stride;
    samples_seen_ += count;
    dc_remover_.push(samples.data(), stride, count, [this](std::span<const T> hop) {
      analyzer_.push(hop, [this](const Frame<T>& frame) { tally_.add(bands_(frame)); });
      if (levels_) levels_->push(hop);
    });
  }

  /// For all that was pushed so far. Asking does not change later answers.
  SnrEstimate estimate() noexcept {
    const auto one_second = static_cast<std::int64_t>(layout_.sample_rate());
    const detail::SpeechTotals totals = tally_.totals();
    const std::int64_t sound = dc_remover_.samples_with_sound();
    if (samples_seen_ > 0 && totals.frames == 0 && (sound == 0 || sound >= one_second)) return {SnrStatus::silent};
    if (samples_seen_ < one_second || sound + layout_.hop_size() < one_second) return {SnrStatus::too_short};

    const double power = totals.power / totals.frames;
    if (totals.spoken_frames == 0) {
      return {.status = SnrStatus::no_speech, .noise_dbfs = power_to_db(power), .speech_fraction = 0};
    }
    if (!levels_) {
      return measures(power, totals.noise_power / totals.frames, totals.active_frames / totals.frames,
                      totals.spoken_snr_db / totals.spoken_frames);
    }
    const LogPowerMixture mixture = fit_mixture(levels_->histogram());
    const double noise_db = mixture.noise.mean_db + nepers_per_db * mixture.noise.variance / 2;  // log-normal
    return measures(
        power, std::min(db_to_power(noise_db), 0.97 * power), std::max(mixture.noisy_speech.weight, 1 / totals.frames),
        method_ == SnrMethod::gmm_easy ? easy_segmental_snr_db(mixture) : compensated_segmental_snr_db(mixture));
  }

  /// The levels that the GMM methods fit their mixture to. Null for the default method.
  const LogPowerHistogram* levels() const noexcept { return levels_ ? &levels_->histogram() : nullptr; }

  void reset() noexcept {
    dc_remover_.reset();
    analyzer_.reset();
    tally_.reset();
    if (levels_) levels_->reset();
    samples_seen_ = 0;
  }

 private:
  static SnrEstimate measures(double power, double noise, double speech_fraction, double segmental_snr_db) noexcept {
    const double snr_db = detail::bounded_ratio_db(power - noise, noise);
    return {.status = SnrStatus::ok,
            .snr_db = snr_db,
            .active_snr_db = snr_db - power_to_db(speech_fraction),
            .segmental_snr_db = segmental_snr_db,
            .noise_dbfs = power_to_db(noise),
            .speech_fraction = speech_fraction};
  }

  FrameLayout layout_;
  SnrMethod method_;
  detail::DcRemover<T> dc_remover_{layout_};
  Analyzer<T> analyzer_{layout_};
  detail::BandAnalysis<T> bands_{layout_};
  detail::SpeechTally<T> tally_{layout_};
  std::optional<BroadbandLevels<T>> levels_;
  std::int64_t samples_seen_ = 0;
};

namespace detail {

template <class T>
SnrEstimate estimate_snr(std::span<const T> samples, const SnrMeterOptions& options) {
  SnrMeter<T> meter(options);
  meter.push(samples);
  return meter.estimate();
}

}  // namespace detail

// These are templates only so that a program that does not call them does not compile them.

/// The SNR of a whole mono recording.
template <std::same_as<float> T = float>
SnrEstimate estimate_snr(std::span<const float> samples, SampleRate rate, SnrMethod method = SnrMethod::standard) {
  return detail::estimate_snr<T>(samples, {rate, method});
}

template <std::same_as<double> T = double>
SnrEstimate estimate_snr(std::span<const double> samples, SampleRate rate, SnrMethod method = SnrMethod::standard) {
  return detail::estimate_snr<T>(samples, {rate, method});
}

}  // namespace quell::inline QUELL_ISA
