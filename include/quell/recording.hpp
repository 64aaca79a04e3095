#pragma once

#include <algorithm>
#include <cstddef>
#include <functional>
#include <optional>
#include <span>
#include <utility>
#include <vector>

#include "quell/denoiser.hpp"

namespace quell::inline QUELL_ISA {

/// Denoises a recording of any length, block by block, in fixed memory. The output is aligned with the input and as
/// long. This is not for an audio thread: it allocates, and it holds some seconds back unless the options say `causal`.
///
/// It looks ahead in two ways. The statistics are primed on the opening, played backwards, so that they are ready for
/// the first sample. And the default method goes over each stretch once more in reverse and averages the two results,
/// since what one direction learns late the other learns early.
template <std::floating_point T>
class RecordingDenoiser {
 public:
  /// Gets the next interleaved samples of the input, and the same samples denoised.
  using Sink = std::function<void(std::span<const T> input, std::span<const T> output)>;

  /// `denoiser` must have been made with `options`.
  RecordingDenoiser(const DenoiserOptions& options, Denoiser<T> denoiser, Sink sink)
      : forward_(std::move(denoiser)),
        sink_(std::move(sink)),
        channels_(forward_.channels()),
        latency_(static_cast<Index>(forward_.latency_samples()) * channels_),
        looks_ahead_(!options.causal),
        both_ways_(looks_ahead_ && (options.method == Method::standard || options.method == Method::statistical)) {}

  RecordingDenoiser(const DenoiserOptions& options, Sink sink)
      : RecordingDenoiser(options, Denoiser<T>(options), std::move(sink)) {}

  /// Interleaved samples of the noise alone, to start from. Call it before `push`.
  void learn_noise(std::span<const T> noise) { noise_.assign(noise.begin(), noise.end()); }

  /// Interleaved blocks of any size.
  void push(std::span<const T> samples) {
    const Index full = samples_in(stretch_ms) + latency_;
    while (!samples.empty()) {
      const auto count = std::min(samples.size(), static_cast<std::size_t>(full - std::ssize(input_)));
      input_.insert(input_.end(), samples.data(), samples.data() + count);
      samples = samples.subspan(count);
      if (!looks_ahead_ || std::ssize(input_) == full) emit(false);
    }
  }

  /// Emits the rest. Call it once, at the end.
  void finish() { emit(true); }

 private:
  static constexpr double priming_ms = 4000;
  static constexpr double stretch_ms = 6000;
  static constexpr double fade_ms = 32;
  static constexpr T backward_share = T(0.45);

  /// Whole hops, of all channels.
  Index samples_in(double ms) const noexcept {
    return forward_.layout().frames_in(ms) * forward_.layout().hop_size() * channels_;
  }
  static std::span<T> part(std::vector<T>& samples, Index begin, Index end) noexcept {
    return {samples.data() + begin, static_cast<std::size_t>(end - begin)};
  }

  /// Fills `reversed_` with `lead` zeros, the first `count` waiting samples backwards, and `trail` zeros.
  void reverse_input(Index lead, Index count, Index trail) {
    reversed_.resize(static_cast<std::size_t>(lead + count + trail));
    std::fill_n(reversed_.begin(), lead, T(0));
    std::copy_n(input_.begin(), count, reversed_.begin() + lead);
    detail::reverse_samples(reversed_.data() + lead, count, channels_);
    std::fill_n(reversed_.begin() + lead + count, trail, T(0));
  }

  void start(Index waiting) {
    if (looks_ahead_) {
      reverse_input(0, std::min(waiting, samples_in(priming_ms)), 0);
      forward_.prime(reversed_);
    }
    forward_.prime(noise_);
  }

  // `input_` holds what has not been emitted. At the start of the recording, `output_` begins with the latency's
  // padding.
  void emit(bool last) {
    const Index waiting = std::ssize(input_) / channels_ * channels_;
    if (!started_) start(waiting);
    output_.resize(static_cast<std::size_t>(waiting - inside_ + (last ? latency_ : 0)));
    forward_.process(part(input_, inside_, waiting), output_);
    if (both_ways_) backward_ = forward_;  // which now knows the far end of the stretch
    if (last) forward_.flush(part(output_, waiting - inside_, std::ssize(output_)));

    const Index ready = last ? waiting : std::max<Index>(waiting - latency_, 0);
    const std::span<T> output = part(output_, std::ssize(output_) - ready, std::ssize(output_));
    if (both_ways_) blend_in_backward_pass(waiting, output);
    if (ready > 0) sink_(part(input_, 0, ready), output);
    input_.erase(input_.begin(), input_.begin() + ready);
    inside_ = waiting - ready;
    started_ = true;
  }

  void blend_in_backward_pass(Index waiting, std::span<T> output) {
    // Frames that fall midway between the forward ones also average out some of the framing's own noise.
    const Index hop = samples_in(0);
    const Index lead = (hop + hop / channels_ / 2 * channels_ - waiting % hop) % hop;
    reverse_input(lead, waiting, latency_);
    backward_->prime({});
    backward_->process(reversed_, reversed_);
    const Index count = std::ssize(output);
    T* const backward = reversed_.data() + std::ssize(reversed_) - count;
    detail::reverse_samples(backward, count, channels_);

    // It fades in and out, so that stretches join without a step.
    const Index fade = std::min(samples_in(fade_ms), count / channels_ / 2 * channels_);
    for (Index i = 0; i < fade; ++i) {
      const Index steps = i / channels_;
      const T weight = static_cast<T>(steps * channels_) / static_cast<T>(fade);
      for (const Index at : {i, count - 1 - i}) backward[at] = std::lerp(output.data()[at], backward[at], weight);
    }
    using Samples = Eigen::Map<Eigen::Array<T, Eigen::Dynamic, 1>>;
    Samples(output.data(), count) += backward_share * (Samples(backward, count) - Samples(output.data(), count));
  }

  Denoiser<T> forward_;
  std::optional<Denoiser<T>> backward_;
  Sink sink_;
  Index channels_;
  Index latency_;
  bool looks_ahead_;
  bool both_ways_;
  bool started_ = false;
  Index inside_ = 0;  // how much of `input_` the forward pass has taken
  std::vector<T> noise_;
  std::vector<T> input_;
  std::vector<T> output_;
  std::vector<T> reversed_;
};

namespace detail {

template <class T>
std::vector<T> denoise(std::span<const T> samples, const DenoiserOptions& options, std::span<const T> noise) {
  require_channels(options.channels);
  require(std::ssize(samples) % options.channels == 0, "the samples must be a whole number for each channel");
  const auto denoiser = [&] {
    if (options.causal || !fits_a_model(options.method)) return Denoiser<T>(options);
    RecordingFit<T> fit(options);
    fit.push(samples);
    return Denoiser<T>(options, fit);
  };
  std::vector<T> clean;
  clean.reserve(samples.size());
  RecordingDenoiser<T> recording(options, denoiser(), [&](std::span<const T> /*input*/, std::span<const T> output) {
    clean.insert(clean.end(), output.begin(), output.end());
  });
  recording.learn_noise(noise);
  recording.push(samples);
  recording.finish();
  return clean;
}

}  // namespace detail

// These are templates only so that a program that does not call them does not compile them.

/// Denoises a whole interleaved recording. `noise` is an optional sample of the noise alone. The part that was removed
/// is the input less the result.
template <std::same_as<float> T = float>
std::vector<T> denoise(std::span<const float> samples, const DenoiserOptions& options,
                       std::span<const float> noise = {}) {
  return detail::denoise<T>(samples, options, noise);
}

template <std::same_as<double> T = double>
std::vector<T> denoise(std::span<const double> samples, const DenoiserOptions& options,
                       std::span<const double> noise = {}) {
  return detail::denoise<T>(samples, options, noise);
}

}  // namespace quell::inline QUELL_ISA
