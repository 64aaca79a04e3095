#pragma once

#include <algorithm>
#include <cmath>
#include <span>
#include <vector>

#include "quell/core/layout.hpp"
#include "quell/detail/samples.hpp"

namespace quell::inline QUELL_ISA::detail {

/// Goes over a stretch of a recording once more, in reverse, and mixes the result into that of the forward pass. What
/// one direction learns late, the other learns early.
template <class Live>
class BackwardPass {
  using T = typename Live::Scalar;

 public:
  explicit BackwardPass(const Live& forward)
      : channels_(forward.channels()),
        hop_(forward.layout().hop_size()),
        fade_(forward.layout().frames_in(fade_ms) * hop_) {}

  /// `live` is a copy of the forward pass, which has reached the end of `input`.
  void run(Live live, std::span<const T> input) {
    // Frames that fall midway between the forward ones also average out some of the framing's own noise.
    const Index length = std::ssize(input) / channels_;
    const Index lead = (hop_ + hop_ / 2 - length % hop_) % hop_;
    const Index latency = live.layout().latency_samples();

    result_.assign(static_cast<std::size_t>(lead * channels_), 0);
    result_.insert(result_.end(), input.begin(), input.end());
    reverse_samples(result_.data() + lead * channels_, std::ssize(input), channels_);
    result_.resize(result_.size() + static_cast<std::size_t>(latency * channels_));
    live.prime({});
    live.process(result_, result_);
    reverse_samples(result_.data(), std::ssize(result_), channels_);
  }

  /// `output` is the forward result for the start of that input.
  void mix_into(std::span<T> output) const noexcept {
    const Index length = std::ssize(output) / channels_;
    const Index fade = std::min(fade_, length / 2);
    for (Index n = 0; n < length; ++n) {
      // It fades in and out, so that stretches join without a step.
      const Index from_edge = std::min(n, length - 1 - n);
      const T weight = from_edge < fade ? share * static_cast<T>(from_edge) / static_cast<T>(fade) : share;
      for (Index i = n * channels_; i < (n + 1) * channels_; ++i)
        output.data()[i] += weight * (result_.data()[i] - output.data()[i]);
    }
  }

 private:
  static constexpr double fade_ms = 32;
  static constexpr T share = T(0.45);

  Index channels_;
  Index hop_;
  Index fade_;
  std::vector<T> result_;  // begins where the input does
};

}  // namespace quell::inline QUELL_ISA::detail
