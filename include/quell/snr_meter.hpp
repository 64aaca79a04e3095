#pragma once

#include <algorithm>
#include <optional>
#include <span>
#include <vector>

#include "quell/blind_snr/broadband.hpp"
#include "quell/blind_snr/dc_remover.hpp"
#include "quell/blind_snr/estimate.hpp"
#include "quell/blind_snr/sample_tally.hpp"
#include "quell/methods/listener.hpp"

namespace quell::inline QUELL_ISA {

/// Measures the SNR of one channel of speech with no reference, in fixed memory. Only construction allocates, unless
/// the options ask for segments.
template <std::floating_point T>
class SnrMeter {
 public:
  explicit SnrMeter(const SnrMeterOptions& options)
      : layout_({.sample_rate = options.sample_rate, .pool_highs = true}),
        method_(options.method),
        listener_(layout_, options) {
    if (method_ != SnrMethod::standard) levels_.emplace(options.sample_rate);
  }

  /// Blocks of any size. For one channel of interleaved audio, start at that channel and pass the number of channels.
  void push(std::span<const T> samples, int stride = 1) noexcept {
    stride = std::max(stride, 1);
    const Index count = (std::ssize(samples) + stride - 1) / stride;
    samples_.add(samples.data(), stride, count);
    dc_remover_.push(samples.data(), stride, count, [this](std::span<const T> hop) {
      listener_.push(hop);
      if (levels_) levels_->push(hop);
    });
  }

  /// For all that was pushed so far. Asking does not change later answers.
  SnrEstimate estimate() noexcept {
    const detail::Findings<T>& found = listener_.findings();
    SnrEstimate estimate{.status = status(found),
                         .duration_s = seconds(samples_.count()),
                         .sample_rate = layout_.sample_rate(),
                         .peak_dbfs = 2 * power_to_db(std::max(samples_.peak(), 1e-10)),
                         .clipped_fraction = samples_.clipped_fraction(),
                         .bandwidth_hz = found.spectrum.bandwidth_hz()};
    if (estimate.status == SnrStatus::no_speech) {
      estimate.noise_dbfs = power_to_db(found.spectrum.power());
      estimate.speech_fraction = 0;
    } else if (estimate.status == SnrStatus::ok) {
      levels_ ? measure_by_mixture(found, estimate) : measure_by_network(found, estimate);
    }
    return estimate;
  }

  /// Where there was speech so far. It is empty unless the options say `keep_segments`.
  std::vector<SpeechSegment> segments() {
    const detail::Findings<T>& found = listener_.findings();
    if (status(found) != SnrStatus::ok) return {};
    std::vector<SpeechSegment> list = found.segmenter.list();
    const double lead_s = seconds(dc_remover_.leading_zeros());
    for (SpeechSegment& segment : list) segment = {segment.start_s + lead_s, segment.end_s + lead_s};
    return list;
  }

  /// The levels that the GMM methods fit their mixture to. Null for the default method.
  const LogPowerHistogram* levels() const noexcept { return levels_ ? &levels_->histogram() : nullptr; }

  void reset() noexcept {
    samples_.reset();
    dc_remover_.reset();
    listener_.reset();
    if (levels_) levels_->reset();
  }

 private:
  static constexpr double shortest_s = 0.25;
  static constexpr double most_noise_share = 0.97;  // an SNR of -15 dB

  double seconds(std::int64_t samples) const noexcept { return static_cast<double>(samples) / layout_.sample_rate(); }

  SnrStatus status(const detail::Findings<T>& found) const noexcept {
    const std::int64_t sound = dc_remover_.samples_with_sound();
    if (samples_.count() > 0 && found.spectrum.frames() == 0 && (sound == 0 || seconds(sound) >= shortest_s))
      return SnrStatus::silent;
    if (seconds(std::min(samples_.count(), sound + layout_.hop_size())) < shortest_s) return SnrStatus::too_short;
    return found.segmenter.found_speech() ? SnrStatus::ok : SnrStatus::no_speech;
  }

  static double snr_db(double power, double noise) noexcept {
    noise = std::min(noise, most_noise_share * power);
    return detail::bounded_ratio_db(power - noise, noise);
  }

  static void set_powers(double power, double noise, double speech_fraction, SnrEstimate& estimate) noexcept {
    estimate.snr_db = snr_db(power, noise);
    estimate.active_snr_db = snr_db(power, noise) - power_to_db(speech_fraction);
    estimate.noise_dbfs = power_to_db(std::min(noise, most_noise_share * power));
    estimate.speech_fraction = speech_fraction;
  }

  static void measure_by_network(const detail::Findings<T>& found, SnrEstimate& estimate) noexcept {
    const detail::MeanSpectrum<T>& noise = found.tally.noise();
    set_powers(found.spectrum.power(), noise.power(), found.tally.active_fraction(), estimate);
    estimate.segmental_snr_db = found.tally.segmental_snr_db();
    estimate.speech_band_snr_db = snr_db(found.spectrum.power(100, 8000), noise.power(100, 8000));
  }

  void measure_by_mixture(const detail::Findings<T>& found, SnrEstimate& estimate) const noexcept {
    const LogPowerMixture mixture = fit_mixture(levels_->histogram());
    const double noise_db = mixture.noise.mean_db + nepers_per_db * mixture.noise.variance / 2;  // log-normal
    const double one_frame = 1 / static_cast<double>(found.spectrum.frames());
    set_powers(found.spectrum.power(), db_to_power(noise_db), std::max(mixture.noisy_speech.weight, one_frame),
               estimate);
    estimate.segmental_snr_db =
        method_ == SnrMethod::gmm_easy ? easy_segmental_snr_db(mixture) : compensated_segmental_snr_db(mixture);
  }

  FrameLayout layout_;
  SnrMethod method_;
  detail::SampleTally<T> samples_;
  detail::DcRemover<T> dc_remover_{layout_};
  detail::Listener<T> listener_;
  std::optional<BroadbandLevels<T>> levels_;
};

namespace detail {

template <class T>
SnrMeter<T> metered(std::span<const T> samples, const SnrMeterOptions& options) {
  SnrMeter<T> meter(options);
  meter.push(samples);
  return meter;
}

}  // namespace detail

// These are templates only so that a program that does not call them does not compile them.

/// The SNR of a whole mono recording.
template <std::same_as<float> T = float>
SnrEstimate estimate_snr(std::span<const float> samples, SampleRate rate, SnrMethod method = SnrMethod::standard) {
  return detail::metered<T>(samples, {rate, method}).estimate();
}

template <std::same_as<double> T = double>
SnrEstimate estimate_snr(std::span<const double> samples, SampleRate rate, SnrMethod method = SnrMethod::standard) {
  return detail::metered<T>(samples, {rate, method}).estimate();
}

/// Where a whole mono recording holds speech.
template <std::same_as<float> T = float>
std::vector<SpeechSegment> speech_segments(std::span<const float> samples, SampleRate rate) {
  return detail::metered<T>(samples, {.sample_rate = rate, .keep_segments = true}).segments();
}

template <std::same_as<double> T = double>
std::vector<SpeechSegment> speech_segments(std::span<const double> samples, SampleRate rate) {
  return detail::metered<T>(samples, {.sample_rate = rate, .keep_segments = true}).segments();
}

}  // namespace quell::inline QUELL_ISA
