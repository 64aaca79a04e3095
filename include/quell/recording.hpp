#pragma once

#include <optional>
#include <span>
#include <utility>
#include <vector>

#include "quell/denoiser.hpp"
#include "quell/stft/recording_stream.hpp"

namespace quell::inline QUELL_ISA {

namespace detail {

// What each method does with a whole recording. Every way to denoise one goes by these two functions.

constexpr bool wants_first_pass(const DenoiserOptions& options, bool has_noise_sample) noexcept {
  return !options.causal && fits_a_model(options.method) && !(options.method == Method::steady && has_noise_sample);
}

constexpr LookAhead look_ahead_of(const DenoiserOptions& options) noexcept {
  if (options.causal || options.method == Method::steady) return LookAhead::none;
  return is_for_speech(options.method) ? LookAhead::both_ways : LookAhead::opening;
}

// The other methods only start from a noise sample, but this one has nothing else to go by.
inline void check_noise_sample(const DenoiserOptions& options, std::size_t samples) {
  const double least = 0.1 * options.sample_rate.hz() * options.channels;
  require(options.method != Method::steady || samples == 0 || static_cast<double>(samples + 1) > least,
          "the steady method needs a noise sample of 0.1 s or more");
}

template <class T>
Denoiser<T> fitted_denoiser(std::span<const T> samples, const DenoiserOptions& options, std::span<const T> noise) {
  require_whole_frames(samples.size(), options.channels);
  check_noise_sample(options, noise.size());
  if (!wants_first_pass(options, !noise.empty())) return Denoiser<T>(options);
  RecordingFit<T> fit(options);
  fit.push(samples);
  return Denoiser<T>(options, fit);
}

}  // namespace detail

/// Denoises a recording of any length, block by block, in fixed memory. The output is aligned with the input and as
/// long. This is not for an audio thread: it allocates, and it holds some seconds back unless the options say `causal`.
///
/// All samples are interleaved, and the calls come in the order shown.
template <std::floating_point T>
class RecordingDenoiser {
 public:
  /// Gets the next samples of the input, with zeros for any that are not finite, and the same samples denoised.
  using Sink = typename RecordingStream<Denoiser<T>>::Sink;

  RecordingDenoiser(const DenoiserOptions& options, Sink sink) : options_(options), sink_(std::move(sink)) {
    detail::check_options(options);
    if (!wants_first_pass()) denoiser_.emplace(options);
  }

  /// Optional: a sample of the noise alone, in one block or several.
  void learn_noise(std::span<const T> noise) {
    detail::require(!fit_ && !stream_, "learn_noise must come before first_pass and push");
    noise_.insert(noise_.end(), noise.begin(), noise.end());
  }

  /// If so, give all of the recording to `first_pass`, where it can be read twice. Without that the method learns as it
  /// goes, or `push` refuses if it cannot.
  bool wants_first_pass() const noexcept { return !stream_ && detail::wants_first_pass(options_, !noise_.empty()); }

  /// Blocks with the same number of samples for each channel. It does nothing unless `wants_first_pass()`.
  void first_pass(std::span<const T> samples) {
    detail::require(!stream_, "first_pass must come before push");
    detail::require_whole_frames(samples.size(), options_.channels);
    if (!wants_first_pass()) return;
    if (!fit_) fit_.emplace(options_);
    fit_->push(samples);
  }

  /// Blocks of any size.
  void push(std::span<const T> samples) {
    if (samples.empty()) return;
    if (!stream_)
      stream_.emplace(take_denoiser(), detail::look_ahead_of(options_), std::move(sink_), std::move(noise_));
    stream_->push(samples);
  }

  /// Emits the rest. Call it once, at the end.
  void finish() {
    if (stream_) stream_->finish();
  }

 private:
  Denoiser<T> take_denoiser() {
    detail::check_noise_sample(options_, noise_.size());
    if (denoiser_) return std::move(*denoiser_);
    const std::optional<RecordingFit<T>> fit = std::exchange(fit_, std::nullopt);
    return fit ? Denoiser<T>(options_, *fit) : Denoiser<T>(options_);
  }

  DenoiserOptions options_;
  Sink sink_;
  std::vector<T> noise_;
  std::optional<Denoiser<T>> denoiser_;  // made at once where it can be, so that any refusal comes early
  std::optional<RecordingFit<T>> fit_;
  std::optional<RecordingStream<Denoiser<T>>> stream_;
};

/// The Denoiser that `denoise` starts its forward pass with: fitted to the recording and primed. For a look at its
/// frames.
template <std::floating_point T>
Denoiser<T> prepared_denoiser(std::span<const T> samples, const DenoiserOptions& options,
                              std::span<const T> noise = {}) {
  Denoiser<T> denoiser = detail::fitted_denoiser(samples, options, noise);
  detail::prime_for_recording(denoiser, detail::look_ahead_of(options), samples, noise);
  return denoiser;
}

// These are templates only so that a program that does not call them does not compile them.

/// Denoises a whole interleaved recording. `noise` is an optional sample of the noise alone. The part that was removed
/// is the input less the result.
template <std::same_as<float> T = float>
std::vector<T> denoise(std::span<const float> samples, const DenoiserOptions& options,
                       std::span<const float> noise = {}) {
  return detail::run_over_recording(detail::fitted_denoiser<T>(samples, options, noise), detail::look_ahead_of(options),
                                    samples, noise);
}

template <std::same_as<double> T = double>
std::vector<T> denoise(std::span<const double> samples, const DenoiserOptions& options,
                       std::span<const double> noise = {}) {
  return detail::run_over_recording(detail::fitted_denoiser<T>(samples, options, noise), detail::look_ahead_of(options),
                                    samples, noise);
}

}  // namespace quell::inline QUELL_ISA
