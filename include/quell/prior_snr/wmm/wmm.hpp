#pragma once

#include <algorithm>
#include <cstdint>

#include "quell/core/processor.hpp"
#include "quell/prior_snr/wmm/wmm_model.hpp"

namespace quell::inline QUELL_ISA {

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
        opening_frames_(layout.frames_in(1000)),
        forgetting_(layout.hop_ms() / options.memory_ms),
        statistic_(layout.bins()),
        loud_frames_(layout.bins()) {}

  void process(Frame<T>& frame) noexcept {
    ++frames_seen_;
    const bool learns = ++frames_since_learning_ == update_frames_ || frames_seen_ <= opening_frames_;
    const double weight = std::min(std::max(1 / static_cast<double>(frames_seen_), forgetting_), 1.0);
    const auto frames = static_cast<double>(frames_since_learning_);
    model_.measure(frame, frame.prior_snr);
    if (learns) model_.average_noise(frame, static_cast<T>(std::max(1 - frames * weight, 0.0)));
    model_.average_input(frame.prior_snr, static_cast<T>(1 - weight));
    if (learns) learn(frame.prior_snr, static_cast<T>(frames));
    model_.estimate_snr(frame);
  }

  void reset() noexcept {
    model_.reset();
    loud_frames_.fill(0);
    frames_seen_ = frames_since_learning_ = 0;
  }

 private:
  /// One EM step (equation 29), in which this frame stands for all `frames` since the last.
  void learn(const Bins<T>& moment, T frames) noexcept {
    model_.normalise();
    const T keep = std::max(1 - frames * static_cast<T>(forgetting_), T(0));
    for (const auto k : packs(moment)) statistic_[k] = sqrt(model_.capped(k, moment[k]));
    model_.to_speech_statistic(statistic_);
    for (const auto k : packs(moment)) {
      const auto loud = frames * model_.loud_responsibility(k, statistic_[k]);
      loud_frames_[k] = keep * loud_frames_[k] + loud;
      model_.loud_scale[k] = blend(statistic_[k], model_.loud_scale[k], loud / loud_frames_[k]);
    }
    model_.adjust_weights();
    frames_since_learning_ = 0;
  }

  WmmModel<T> model_;
  Index update_frames_;
  Index opening_frames_;
  double forgetting_;
  Index frames_since_learning_ = 0;
  std::int64_t frames_seen_ = 0;
  PaddedArray<T> statistic_;
  PaddedArray<T> loud_frames_;  // L_2
};

}  // namespace quell::inline QUELL_ISA
