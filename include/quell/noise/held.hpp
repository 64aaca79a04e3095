#pragma once

#include <algorithm>
#include <cstdint>
#include <optional>
#include <utility>

#include "quell/core/processor.hpp"
#include "quell/noise/steady_fit.hpp"

namespace quell::inline QUELL_ISA {

/// A noise PSD that never follows the signal, so that a sound may last as long as it likes. It is the first of these
/// that there is:
///
/// 1. the mean of the frames that the stream was primed with;
/// 2. the one given to the constructor, such as a SteadyNoiseFit's;
/// 3. a fit to the stretches of steady noise alone that have come so far. Before the first, nothing counts as noise.
template <std::floating_point T>
class HeldNoise : public Stage<T, Field::none, Field::noise_psd> {
 public:
  explicit HeldNoise(const FrameLayout& layout)
      : HeldNoise::Stage(layout), fitted_(layout.bins()), running_fit_(layout) {}

  HeldNoise(const FrameLayout& layout, PaddedArray<T> noise_psd)
      : HeldNoise::Stage(layout), fitted_(std::move(noise_psd)) {
    detail::require(fitted_.size() == layout.bins(), "the noise PSD must have one value for each bin");
    for (const T power : fitted_) detail::require_within(power, 0, 1e30, "the noise PSD must be from 0 to 1e30");
  }

  void process(Frame<T>& frame) noexcept {
    if (frame.is_priming) {
      const T smoothing = static_cast<T>(1 - 1 / static_cast<double>(++sample_frames_));
      for (const auto k : packs(sample_)) sample_[k] = blend(sample_[k], frame.periodogram[k], smoothing);
    } else if (sample_frames_ == 0 && running_fit_ && frame.is_steady_noise) {
      refit(frame);
    }
    const Bins<T>& noise = sample_frames_ > 0 ? sample_ : fitted_;
    // The bound keeps the PSD positive where none is known.
    for (const auto k : packs(noise)) frame.noise_psd[k] = max(noise[k], 1e-7 * frame.periodogram[k]);
  }

  void reset() noexcept {
    sample_frames_ = 0;
    if (!running_fit_) return;
    running_fit_->reset();
    fitted_.fill(0);
    refits_ = 0;
  }

 private:
  // The bins take turns, so that no frame costs much more than the rest. Later on there is little left to learn.
  void refit(Frame<T>& frame) noexcept {
    running_fit_->process(frame);
    const Index turns = refits_ < 8 ? 1 : refits_ < 256 ? 8 : 128;
    for (auto bin = static_cast<Index>(refits_++ % turns); bin < fitted_.size(); bin += turns)
      fitted_[bin] = running_fit_->noise_psd(bin);
  }

  PaddedArray<T> fitted_;
  std::optional<SteadyNoiseFit<T>> running_fit_;
  std::int64_t refits_ = 0;
  PaddedArray<T> sample_{fitted_.size()};
  std::int64_t sample_frames_ = 0;
};

}  // namespace quell::inline QUELL_ISA
