#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <span>
#include <utility>
#include <vector>

#include "quell/core/processor.hpp"
#include "quell/detail/require.hpp"
#include "quell/detail/samples.hpp"
#include "quell/detail/work_space.hpp"
#include "quell/stft/analyzer.hpp"
#include "quell/stft/synthesizer.hpp"

namespace quell::inline QUELL_ISA {

struct StreamOptions {
  int channels = 1;
  /// Gives every channel the largest of their gains in each bin, so that a stereo image holds still.
  bool link_channels = false;
  /// Keeps from the stages what falls far under the signal's own steady floor, such as dither in a gap.
  bool skip_near_silence = true;
  /// Keeps a DC offset from clicking where the sound starts or stops.
  bool mirror_offsets = true;
  /// Unless the stream is primed, turns the samples before its first whole frame down to the chain's limit, so that it
  /// does not open with a burst of noise.
  bool fade_in = false;
};

/// Runs a chain on live audio, with a copy of the chain for each channel.
///
/// The output is the processed input, `latency_samples()` late, and does not depend on how the input is cut into
/// blocks. Input and output may be the same buffer. If their sizes differ, a call handles the samples per channel that
/// fit in both, returns that number, and touches nothing else. Nothing but construction allocates, locks or throws.
template <FrameProcessor Processor>
class Stream {
  static_assert(!has(fields_read<Processor>, Field::noise_psd),
                "quell: a stage reads noise_psd, so a noise tracker such as MinimumStatistics must come before it");
  static_assert(!has(fields_read<Processor>, Field::prior_snr),
                "quell: a stage reads prior_snr, so an a priori SNR estimator such as WmmSnr must come before it");
  static_assert(!has(fields_read<Processor>, Field::speech_probability),
                "quell: a stage reads speech_probability, so SpeechPresenceNoise must come before it");
  static_assert(!has(fields_read<Processor>, Field::gain),
                "quell: a stage reads gain, so a gain rule such as WienerGain must come before it");
  static_assert(!has(fields_read<Processor>, Field::speech_power),
                "quell: a stage reads speech_power, so AttenuationLimit must come before it");
  static_assert(!has(fields_written<Processor>, Field::enhanced_power),
                "quell: enhanced_power is the previous frame's, so no stage may write it");

 public:
  using Scalar = typename Processor::Scalar;

  Stream(const FrameLayout& layout, Processor chain, const StreamOptions& options = {})
      : Stream(layout, options, [&](int /*channel*/) { return chain; }) {}

  /// For channels whose chains differ, as when each has its own fitted model.
  template <std::invocable<int> MakeChain>
  Stream(const FrameLayout& layout, const StreamOptions& options, MakeChain make_chain)
      : layout_(layout),
        spectra_(room_for_spectra(layout, options)),
        linked_gain_(options.link_channels ? layout.bins() : 0) {
    channels_.reserve(static_cast<std::size_t>(options.channels));
    for (int c = 0; c < options.channels; ++c) {
      channels_.push_back({Analyzer<Scalar>(layout, {options.skip_near_silence, options.mirror_offsets}), make_chain(c),
                           Synthesizer<Scalar>(layout), options.fade_in});
      detail::require(stage_fits(channels_.back().chain, layout), "a stage was built for another FrameLayout");
    }
  }

  /// Interleaved blocks.
  std::size_t process(std::span<const Scalar> input, std::span<Scalar> output) noexcept {
    return process_interleaved(input, output);
  }
  /// Interleaved 16-bit blocks. The output saturates.
  std::size_t process(std::span<const std::int16_t> input, std::span<std::int16_t> output) noexcept {
    return process_interleaved(input, output);
  }

  /// One pointer for each channel, to `count` samples.
  template <class Sample>
  void process_planar(const Sample* const* input, Sample* const* output, std::size_t count) noexcept {
    run(
        static_cast<Index>(count), 1, [input](Index channel, Index at) { return input[channel] + at; },
        [output](Index channel, Index at) { return output[channel] + at; });
  }

  /// At the end of the input, writes the `latency_samples()` that are still inside, or as many as `tail` holds.
  std::size_t flush(std::span<Scalar> tail) noexcept { return flush_interleaved(tail); }
  std::size_t flush(std::span<std::int16_t> tail) noexcept { return flush_interleaved(tail); }

  /// Lets the stages learn from interleaved samples, such as noise alone, and emits nothing. Call it before `process`:
  /// it drops any audio that is still inside.
  void prime(std::span<const Scalar> samples) noexcept { learn(samples, true); }
  /// The same for samples that are known to be ordinary audio, which no stage should hold as its noise.
  void warm_up(std::span<const Scalar> samples) noexcept { learn(samples, false); }

  /// Back to the state after construction.
  void reset() noexcept {
    for (Channel& channel : channels_) {
      channel.analyzer.reset();
      channel.chain.reset();
      channel.content = Content::silence;
      channel.has_run = channel.is_primed = false;
      channel.synthesizer.reset();
    }
  }

  /// Per channel.
  std::size_t latency_samples() const noexcept { return static_cast<std::size_t>(layout_.latency_samples()); }
  int channels() const noexcept { return static_cast<int>(channels_.size()); }
  bool links_channels() const noexcept { return linked_gain_.size() > 0; }
  const FrameLayout& layout() const noexcept { return layout_; }

  // These refuse a channel that the stream does not have.

  Processor& chain(int channel = 0) { return channels_[checked(channel)].chain; }
  const Processor& chain(int channel = 0) const { return channels_[checked(channel)].chain; }
  /// The latest frame as the chain left it, without its spectrum.
  const Frame<Scalar>& frame(int channel = 0) const { return channels_[checked(channel)].analyzer.frame(); }
  /// Whether the latest frame was kept from the chain, so that its estimates are those of an earlier one.
  bool is_silent(int channel = 0) const { return channels_[checked(channel)].content != Content::sound; }

 private:
  static constexpr bool has_limit = has(fields_written<Processor>, Field::speech_power);

  struct Channel {
    Analyzer<Scalar> analyzer;
    Processor chain;
    Synthesizer<Scalar> synthesizer;
    bool fades_in;
    Content content = Content::silence;
    bool has_run = false;
    bool is_primed = false;

    bool is_fading_in() const noexcept {
      const FrameLayout& layout = analyzer.layout();
      return fades_in && !is_primed && analyzer.frame().index * layout.hop_size() < layout.window_size();
    }

    // A fragment keeps the last gain.
    void estimate_gain(Scalar* spectrum) noexcept {
      content = analyzer.analyze(spectrum);
      Frame<Scalar>& frame = analyzer.frame();
      if (content == Content::sound) {
        fill(frame.gain, 1);
        chain.process(frame);
        if constexpr (!has_limit) detail::measure_speech_power(frame);
        has_run = true;
      } else if (content == Content::near_silence || (content == Content::fragment && is_fading_in())) {
        // It is turned down as far as any bin last was, which a limit may raise.
        fill(frame.gain, has_limit && !has_run ? 0 : frame.gain.minCoeff());
        notify_of_silence(chain, frame);
      } else if (content == Content::silence) {
        fill(frame.periodogram, 0);
        notify_of_silence(chain, frame);
      }
    }
  };

  static Index room_for_spectra(const FrameLayout& layout, const StreamOptions& options) {
    detail::require_channels(options.channels);
    return options.channels * Analyzer<Scalar>::spectrum_room(layout);
  }

  std::size_t checked(int channel) const {
    detail::require(channel >= 0 && channel < channels(), "there is no such channel");
    return static_cast<std::size_t>(channel);
  }

  Channel& channel_at(Index channel) noexcept { return channels_[static_cast<std::size_t>(channel)]; }

  void learn(std::span<const Scalar> samples, bool is_priming) noexcept {
    rewind();
    auto spectrum = spectra_.borrow();
    const Index count = std::ssize(samples) / channels();
    for (Index c = 0; c < channels(); ++c) {
      Channel& channel = channel_at(c);
      channel.is_primed = channel.is_primed || count > 0;
      channel.analyzer.frame().is_priming = is_priming;
      for (Index at = 0; at + layout_.hop_size() <= count; at += layout_.hop_size()) {
        channel.analyzer.write(samples.data() + at * channels() + c, channels(), layout_.hop_size());
        channel.estimate_gain(spectrum.data());
      }
      channel.analyzer.frame().is_priming = false;
      channel.analyzer.drop_spectrum();
    }
    rewind();
  }

  template <class Sample>
  std::size_t process_interleaved(std::span<const Sample> input, std::span<Sample> output) noexcept {
    const Index stride = channels();
    const Index samples = std::min(std::ssize(input), std::ssize(output));
    const Index count = stride == 1 ? samples : samples / stride;
    run(
        count, stride, [=](Index channel, Index at) { return input.data() + at * stride + channel; },
        [=](Index channel, Index at) { return output.data() + at * stride + channel; });
    return static_cast<std::size_t>(count);
  }

  template <class Sample>
  std::size_t flush_interleaved(std::span<Sample> tail) noexcept {
    const std::size_t count = std::min(tail.size() / channels_.size(), latency_samples());
    tail = tail.first(count * channels_.size());
    std::fill(tail.begin(), tail.end(), Sample{0});
    return process_interleaved<Sample>(tail, tail);
  }

  template <class InputAt, class OutputAt>
  void run(Index count, Index stride, InputAt input_at, OutputAt output_at) noexcept {
    const Index channels = std::ssize(channels_);
    for (Index at = 0; at < count;) {
      const Index wanted = channels_.front().analyzer.samples_wanted();
      const Index step = std::min(wanted, count - at);
      // Every channel is read before any is written, since a host may give one's input buffer to another's output.
      for (Index c = 0; c < channels; ++c) channel_at(c).analyzer.write(input_at(c, at), stride, step);
      for (Index c = 0; c < channels; ++c) {
        const Scalar* const ready = channel_at(c).synthesizer.hop() + layout_.hop_size() - wanted;
        detail::copy_samples(ready, 1, output_at(c, at), stride, step);
      }
      if (step == wanted) process_frames();
      at += step;
    }
  }

  QUELL_OWN_STACK void process_frames() noexcept {
    auto spectra = spectra_.borrow();
    for (Index c = 0; c < channels(); ++c)
      channel_at(c).estimate_gain(spectra.data() + c * Analyzer<Scalar>::spectrum_room(layout_));
    const bool linked = links_channels();
    if (linked) link_gains();
    for (Channel& channel : channels_) {
      Frame<Scalar>& frame = channel.analyzer.frame();
      if (channel.content == Content::silence) {
        channel.synthesizer.advance();
      } else {
        channel.synthesizer.synthesize(frame, linked ? linked_gain_ : frame.gain, channel.analyzer.audible());
      }
      channel.analyzer.drop_spectrum();
    }
  }

  void link_gains() noexcept {
    linked_gain_.fill(0);
    for (Channel& channel : channels_) {
      if (channel.content == Content::silence) continue;
      const Bins<Scalar>& gain = channel.analyzer.frame().gain;
      for (const auto k : packs(gain)) linked_gain_[k] = max(linked_gain_[k], gain[k]);
    }
  }

  void rewind() noexcept {
    for (Channel& channel : channels_) {
      channel.analyzer.rewind();
      channel.synthesizer.reset();
    }
  }

  FrameLayout layout_;
  std::vector<Channel> channels_;
  detail::FrameWorkSpace<Scalar> spectra_;
  PaddedArray<Scalar> linked_gain_;  // empty unless the channels are linked
};

}  // namespace quell::inline QUELL_ISA
