#pragma once

#include <algorithm>
#include <cstddef>
#include <functional>
#include <optional>
#include <span>
#include <utility>
#include <vector>

#include "quell/stft/backward_pass.hpp"
#include "quell/stft/stream.hpp"

namespace quell::inline QUELL_ISA {

/// What a pass over a recording may know of later audio.
enum class LookAhead {
  /// Nothing: the result is that of a live stream, less its delay.
  none,
  /// The stages are primed on the first seconds, played backwards, so that they are ready for the first sample.
  opening,
  /// That, and each stretch is also processed in reverse, and the two results are averaged.
  both_ways,
};

namespace detail {

/// How many interleaved samples make whole hops of about this time. With very many channels at a very high rate they
/// are fewer, so that memory stays bounded.
template <class Live>
std::size_t whole_hops(const Live& live, double ms, Index most_samples = 8'000'000) noexcept {
  const Index hop = live.layout().hop_size() * live.channels();
  return static_cast<std::size_t>(hop * std::clamp<Index>(most_samples / hop, 1, live.layout().frames_in(ms)));
}

/// `samples` begin with the recording's first. `noise` is a sample of the noise alone, or empty.
template <class Live, class T>
void prime_for_recording(Live& live, LookAhead look_ahead, std::span<const T> samples, std::span<const T> noise) {
  constexpr double opening_ms = 4000;
  if (look_ahead != LookAhead::none) {
    samples = samples.first(std::min(samples.size(), whole_hops(live, opening_ms)));
    std::vector<T> opening(samples.begin(), samples.end());
    reverse_samples(opening.data(), std::ssize(opening), live.channels());
    live.warm_up(opening);
  }
  live.prime(noise);
}

}  // namespace detail

/// Runs a Stream or a Denoiser over a recording of any length, block by block, in fixed memory. The output is aligned
/// with the input and as long. This is not for an audio thread: it allocates, and holds some seconds back to look
/// ahead.
template <class Live>
class RecordingStream {
  using T = typename Live::Scalar;

 public:
  /// Gets the next interleaved samples of the input, with zeros for any that are not finite, and their result.
  using Sink = std::function<void(std::span<const T> input, std::span<const T> output)>;

  /// `noise` is an optional interleaved sample of the noise alone, to start from.
  RecordingStream(Live live, LookAhead look_ahead, Sink sink, std::vector<T> noise = {})
      : live_(std::move(live)),
        look_ahead_(look_ahead),
        sink_(std::move(sink)),
        noise_(std::move(noise)),
        channels_(static_cast<std::size_t>(live_.channels())),
        delay_(live_.latency_samples() * channels_),
        stretch_(detail::whole_hops(live_, stretch_ms)),
        run_up_(detail::whole_hops(live_, run_up_ms, 2'000'000) + whole_hops_of_delay()) {
    if (look_ahead == LookAhead::both_ways) backward_.emplace(live_);
  }

  /// Interleaved blocks of any size.
  void push(std::span<const T> samples) {
    const std::size_t full = stretch_ + run_up_;
    while (!samples.empty()) {
      const std::size_t count = std::min(samples.size(), full - input_.size());
      take(samples.first(count));
      samples = samples.subspan(count);
      if (look_ahead_ != LookAhead::none && input_.size() < full) return;
      run_passes();
      emit(backward_ ? stretch_ : output_.size());
    }
  }

  /// Emits the rest. Call it once, at the end.
  void finish() {
    run_passes();
    append_output(live_.latency_samples() * channels_, [&](std::span<T> room) { live_.flush(room); });
    emit(output_.size());
  }

 private:
  static constexpr double stretch_ms = 6000;
  /// The backward pass starts this far beyond a stretch, so that it has settled when it gets there.
  static constexpr double run_up_ms = 300;

  std::size_t whole_hops_of_delay() const noexcept {
    const auto hop = static_cast<std::size_t>(live_.layout().hop_size());
    return (live_.latency_samples() + hop - 1) / hop * hop * channels_;
  }

  void take(std::span<const T> samples) {
    const std::size_t before = input_.size();
    make_room(input_, samples.size() + max_lanes);
    input_.insert(input_.end(), samples.begin(), samples.end());
    input_.resize(input_.size() + max_lanes);  // screening reaches this far
    detail::screen_samples(input_.data() + before, std::ssize(samples));
    input_.resize(before + samples.size());
  }

  void run_passes() {
    const auto input = std::span<const T>(input_).first(input_.size() / channels_ * channels_);
    if (!std::exchange(primed_, true)) detail::prime_for_recording<Live, T>(live_, look_ahead_, input, noise_);
    const auto fresh = input.subspan(processed_);
    append_output(fresh.size(), [&](std::span<T> room) {
      if (backward_) return backward_->follow(live_, fresh, room);
      live_.process(fresh, room);
    });
    processed_ = input.size();
    if (backward_) backward_->run(live_, input);
  }

  /// Lets `write` fill `count` more samples, and drops those that are only the stream's delay.
  template <class Write>
  void append_output(std::size_t count, Write write) {
    make_room(output_, count + delay_);
    output_.resize(output_.size() + count);
    write(std::span(output_).last(count));
    const std::size_t early = std::min(delay_, count);
    drop_front(output_, early);
    delay_ -= early;
  }

  void emit(std::size_t count) {
    if (count == 0) return;
    const auto output = std::span(output_).first(count);
    if (backward_) backward_->mix_into(output);
    sink_(std::span(input_).first(count), output);
    drop_front(input_, count);
    drop_front(output_, count);
    processed_ -= count;
  }

  // One step, where growing twice in a row would copy seconds of audio into fresh pages.
  static void make_room(std::vector<T>& samples, std::size_t more) {
    if (samples.size() + more > samples.capacity()) samples.reserve(2 * samples.size() + more);
  }

  static void drop_front(std::vector<T>& samples, std::size_t count) {
    samples.erase(samples.begin(), samples.begin() + static_cast<std::ptrdiff_t>(count));
  }

  Live live_;
  LookAhead look_ahead_;
  Sink sink_;
  std::vector<T> noise_;
  std::size_t channels_;
  // Sizes count interleaved samples.
  std::size_t delay_;  // what is left of the stream's delay to drop
  std::size_t stretch_;
  std::size_t run_up_;
  std::optional<detail::BackwardPass<Live>> backward_;
  bool primed_ = false;
  // Both begin at the first sample that has not been emitted.
  std::vector<T> input_;
  std::vector<T> output_;
  std::size_t processed_ = 0;  // of `input_`
};

namespace detail {

inline void require_whole_frames(std::size_t samples, int channels) {
  require_channels(channels);
  require(samples % static_cast<std::size_t>(channels) == 0, "the samples must be a whole number for each channel");
}

template <class Live, class T>
std::vector<T> run_over_recording(Live live, LookAhead look_ahead, std::span<const T> samples,
                                  std::span<const T> noise) {
  require_whole_frames(samples.size(), live.channels());
  std::vector<T> result;
  result.reserve(samples.size());
  const auto keep = [&](std::span<const T> /*input*/, std::span<const T> output) {
    result.insert(result.end(), output.begin(), output.end());
  };
  RecordingStream<Live> recording(std::move(live), look_ahead, keep, {noise.begin(), noise.end()});
  recording.push(samples);
  recording.finish();
  return result;
}

}  // namespace detail

/// Runs a chain of your own over a whole interleaved recording. `noise` is an optional sample of the noise alone.
template <FrameProcessor Processor>
std::vector<typename Processor::Scalar> denoise(std::span<const typename Processor::Scalar> samples,
                                                Stream<Processor> stream, LookAhead look_ahead = LookAhead::opening,
                                                std::span<const typename Processor::Scalar> noise = {}) {
  return detail::run_over_recording(std::move(stream), look_ahead, samples, noise);
}

}  // namespace quell::inline QUELL_ISA
