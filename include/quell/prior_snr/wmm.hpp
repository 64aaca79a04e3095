#pragma once

#include <algorithm>
#include <cstdint>

#include "quell/core/processor.hpp"
#include "quell/prior_snr/wmm_model.hpp"

namespace quell {

/// The causal a priori SNR estimator of the WMM paper: its Algorithm 1.
///
/// Unlike the decision-directed rule it does not look at the previous gain, so it is not late at onsets. WmmOptions
/// says where it departs from the paper.
template <std::floating_point T>
class WmmSnr : public Stage<T, Field::noise_psd, Field::prior_snr> {
 public:
  explicit WmmSnr(const FrameLayout& layout, const WmmOptions& options = {})
      : WmmSnr::Stage(layout),
        model_(layout, options),
        update_frames_(layout.frames_in(options.update_ms)),
        forgetting_(std::min(static_cast<double>(update_frames_) * layout.hop_ms() / options.memory_ms, 1.0)),
        statistic_(layout.bins()),
        loud_frames_(layout.bins()) {}

  void process(Frame<T>& frame) noexcept {
    if (frames_seen_++ % update_frames_ == 0) learn(frame);
    model_.estimate_snr(frame);
  }

  void reset() noexcept {
    model_.reset();
    loud_frames_.fill(0);
    frames_seen_ = 0;
  }

  const WmmModel<T>& model() const noexcept { return model_; }

 private:
  void learn(const Frame<T>& frame) noexcept {
    const std::int64_t updates = (frames_seen_ - 1) / update_frames_ + 1;
    model_.average(frame, static_cast<T>(1 - std::max(1 / static_cast<double>(updates), forgetting_)), statistic_);
    model_.normalise();

    // One EM step: equation 29.
    const auto keep = static_cast<T>(1 - forgetting_);
    for (const auto k : packs(statistic_)) statistic_[k] = model_.speech_statistic(k, statistic_[k]);
    for (const auto k : packs(statistic_)) {
      const auto responsibility = model_.loud_responsibility(k, statistic_[k]);
      loud_frames_[k] = keep * loud_frames_[k] + responsibility;
      model_.loud_scale[k] = blend(statistic_[k], model_.loud_scale[k], responsibility / loud_frames_[k]);
    }
    model_.adjust_weights();
  }

  WmmModel<T> model_;
  Index update_frames_;
  double forgetting_;
  std::int64_t frames_seen_ = 0;
  detail::PaddedArray<T> statistic_;
  detail::PaddedArray<T> loud_frames_;  // L_2
};

}  // namespace quell
