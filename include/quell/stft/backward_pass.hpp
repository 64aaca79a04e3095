#pragma once

#include <algorithm>
#include <cmath>
#include <span>
#include <vector>

#include "quell/core/frame.hpp"
#include "quell/detail/samples.hpp"

namespace quell::inline QUELL_ISA::detail {

/// Goes over a stretch of a recording once more, in reverse, and mixes the result into that of the forward pass. What
/// one direction learns late, the other learns early.
///
/// Before a fade-out, or a fan that stops, the backward pass meets noise that it does not know yet. It is left out
/// wherever its noise estimate lies well under the forward one, so that it never lets in what a live stream removes.
template <class Live>
class BackwardPass {
  using T = typename Live::Scalar;

 public:
  explicit BackwardPass(const Live& forward)
      : channels_(forward.channels()),
        hop_(forward.layout().hop_size()),
        speech_bins_(forward.layout().bins_up_to(4000)),
        linked_(forward.links_channels()),
        fade_hops_(static_cast<T>(forward.layout().frames_in(fade_ms))),
        recovery_hops_(forward.layout().frames_in(recovery_ms)) {}

  /// Runs the forward pass on the next samples, which are whole hops but at the end, and notes what it knows.
  void follow(Live& forward, std::span<const T> input, std::span<T> output) {
    process_by_hops(forward, input, output, [&](int channel) {
      const Frame<T>& frame = forward.frame(channel);
      const bool is_noise = frame.is_steady_noise || forward.is_silent(channel);
      least_noise_db_.push_back(noise_db(frame) - (is_noise ? steady_tolerance_db : tolerance_db));
    });
  }

  /// `live` is a copy of the forward pass, which has reached the end of `input`.
  void run(Live live, std::span<const T> input) {
    // Frames that fall midway between the forward ones also average out some of the framing's own noise.
    const Index length = std::ssize(input) / channels_;
    const Index lead = (hop_ + hop_ / 2 - length % hop_) % hop_;
    const Index latency = live.layout().latency_samples();

    result_.clear();
    result_.reserve(static_cast<std::size_t>((hop_ + length + latency) * channels_));
    result_.assign(static_cast<std::size_t>(lead * channels_), 0);
    result_.insert(result_.end(), input.begin(), input.end());
    reverse_samples(result_.data() + lead * channels_, std::ssize(input), channels_);
    result_.resize(result_.size() + static_cast<std::size_t>(latency * channels_));
    noise_db_.clear();
    live.prime({});
    process_by_hops(live, result_, result_, [&](int channel) { noise_db_.push_back(noise_db(live.frame(channel))); });
    reverse_samples(result_.data(), std::ssize(result_), channels_);
    noise_db_.resize(least_noise_db_.size());  // drops the hops that only flushed it
    reverse_samples(noise_db_.data(), std::ssize(noise_db_), channels_);
  }

  /// `output` is the forward result for the start of that input. The next input begins where it ends.
  void mix_into(std::span<T> output) {
    const Index hops = (std::ssize(output) / channels_ + hop_ - 1) / hop_;
    weigh(hops);
    for (Index hop = 0; hop < hops; ++hop) mix_hop(hop, output);
    least_noise_db_.erase(least_noise_db_.begin(), least_noise_db_.begin() + hops * channels_);
  }

 private:
  using Values = Eigen::Map<Eigen::Array<T, Eigen::Dynamic, 1>>;

  static constexpr T share = T(0.45);
  static constexpr double fade_ms = 32;
  /// Under speech the two estimates differ by chance. In steady noise the forward one is right.
  static constexpr T tolerance_db = 4.5;
  static constexpr T steady_tolerance_db = 0.75;
  /// A chain lags its own noise estimate by up to this.
  static constexpr double recovery_ms = 200;

  /// Calls `on_frame(channel)` for each channel after each hop.
  template <class OnFrame>
  void process_by_hops(Live& live, std::span<const T> input, std::span<T> output, OnFrame on_frame) const {
    const auto step = static_cast<std::size_t>(hop_ * channels_);
    for (std::size_t at = 0; at < input.size(); at += step) {
      live.process(input.subspan(at, std::min(step, input.size() - at)), output.subspan(at));
      for (int c = 0; c < channels_; ++c) on_frame(c);
    }
  }

  T noise_db(const Frame<T>& frame) const noexcept {
    return mean<T>(speech_bins_, [&](auto k) { return log2(frame.noise_psd[k]) * (1 / octaves_per_db); });
  }

  bool lags(Index hop, Index channel) const noexcept {
    const Index first = hop * channels_ + (linked_ ? 0 : channel);
    for (Index i = first; i < first + (linked_ ? channels_ : 1); ++i) {
      if (noise_db_.data()[i] < least_noise_db_.data()[i]) return true;
    }
    return false;
  }

  /// Sets the weight at the start of each hop, and at the end of the last.
  void weigh(Index hops) {
    weights_.assign(static_cast<std::size_t>((hops + 1) * channels_), 0);
    for (Index c = 0; c < channels_; ++c) {
      Index since_lag = 2 * recovery_hops_;
      for (Index hop = std::ssize(least_noise_db_) / channels_ - 1; hop > 0; --hop) {
        since_lag = lags(hop, c) || lags(hop - 1, c) ? 0 : since_lag + 1;
        // It also fades in and out at the ends, so that stretches join without a step.
        const T faded = static_cast<T>(std::min({hop, hops - hop, since_lag - recovery_hops_})) / fade_hops_;
        if (hop < hops) weights_.data()[hop * channels_ + c] = share * std::clamp<T>(faded, 0, 1);
      }
    }
  }

  void mix_hop(Index hop, std::span<T> output) {
    const Index first = hop * hop_ * channels_;
    const Index count = std::min(hop_ * channels_, std::ssize(output) - first);
    Values mixed(output.data() + first, count);
    const Values backward(result_.data() + first, count);
    const Values weights(weights_.data() + hop * channels_, 2 * channels_);
    if (weights.minCoeff() == share) {
      mixed += share * (backward - mixed);
      return;
    }
    for (Index i = 0; i < count; ++i) {
      const Index channel = i % channels_;
      const Index step = i / channels_;
      const T weight =
          std::lerp(weights[channel], weights[channels_ + channel], static_cast<T>(step) / static_cast<T>(hop_));
      mixed[i] += weight * (backward[i] - mixed[i]);
    }
  }

  Index channels_;
  Index hop_;
  Index speech_bins_;
  bool linked_;
  T fade_hops_;
  Index recovery_hops_;
  // All are interleaved, and begin where the input does. The last three have a value for each hop.
  std::vector<T> result_;
  std::vector<T> least_noise_db_;  // by the forward pass
  std::vector<T> noise_db_;        // by this one
  std::vector<T> weights_;
};

}  // namespace quell::inline QUELL_ISA::detail
