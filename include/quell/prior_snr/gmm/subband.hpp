#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <utility>

#include "quell/core/processor.hpp"
#include "quell/prior_snr/gmm/subband_model.hpp"

namespace quell::inline QUELL_ISA {

/// The GMM paper's sub-band SNR, from the model that SubbandFit made of the same recording. It needs no noise tracker,
/// and gives the geometric mean of the noise as `noise_psd`.
template <std::floating_point T>
class FittedGmmSnr : public Stage<T, Field::none, Field::noise_psd | Field::prior_snr> {
 public:
  explicit FittedGmmSnr(SubbandModel<T> model) : FittedGmmSnr::Stage(model.layout()), model_(std::move(model)) {}

  void process(Frame<T>& frame) noexcept {
    model_.measure(frame);
    model_.estimate_snr(frame);
  }

  void reset() noexcept { model_.restart_smoothing(); }

 private:
  SubbandModel<T> model_;
};

/// The same on line, which the paper does not spell out: the levels fade with `memory_ms`, and the bins take turns to
/// be refitted, so that no frame costs much more than the rest.
template <std::floating_point T>
class GmmSnr : public Stage<T, Field::none, Field::noise_psd | Field::prior_snr> {
 public:
  explicit GmmSnr(const FrameLayout& layout, const SubbandOptions& options = {})
      : GmmSnr::Stage(layout),
        fit_(layout, options),
        turns_(std::min<Index>(16, layout.frames_in(refit_ms))),
        frames_per_turn_(layout.frames_in(refit_ms / static_cast<double>(turns_))),
        opening_frames_(layout.frames_in(opening_ms)) {
    detail::require_within(options.memory_ms, 1000, unlimited, "memory_ms must be 1000 or more");
    keep_ = std::pow(layout.keep(options.memory_ms), turns_ * frames_per_turn_);
  }

  void process(Frame<T>& frame) noexcept {
    fit_.process(frame);
    // A turn takes bins from all over the spectrum. In the opening a mixture is soon out of date, so every frame has
    // one.
    const bool opening = frames_seen_ < opening_frames_;
    if (opening || frames_seen_ % frames_per_turn_ == 0) {
      fit_.refit(turn_, frames_seen_ == 0 ? 1 : turns_, opening ? 1 : keep_);
      turn_ = (turn_ + 1) % turns_;
    }
    ++frames_seen_;
    fit_.running_model().estimate_snr(frame);
  }

  void reset() noexcept {
    fit_.reset();
    frames_seen_ = turn_ = 0;
  }

 private:
  static constexpr double refit_ms = 512;
  static constexpr double opening_ms = 2000;

  SubbandFit<T> fit_;
  Index turns_;
  Index frames_per_turn_;
  Index opening_frames_;
  double keep_;
  Index turn_ = 0;
  std::int64_t frames_seen_ = 0;
};

}  // namespace quell::inline QUELL_ISA
