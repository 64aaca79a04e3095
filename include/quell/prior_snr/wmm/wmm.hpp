#pragma once

#include <algorithm>
#include <cstdint>
#include <utility>

#include "quell/core/processor.hpp"
#include "quell/prior_snr/wmm/wmm_model.hpp"

namespace quell::inline QUELL_ISA {

/// The causal a priori SNR estimator of the WMM paper: `process` is its Algorithm 1, with its equation numbers.
///
/// Unlike the decision-directed rule it does not look at the previous gain, so it is not late at onsets. WmmOptions
/// says where it departs from the paper.
template <std::floating_point T>
class WmmSnr : public Stage<T, Field::noise_psd, Field::prior_snr> {
 public:
  explicit WmmSnr(const FrameLayout& layout, const WmmOptions& options = {})
      : WmmSnr::Stage(layout),
        model_(layout, options),
        frames_between_fits_(layout.frames_in(options.update_ms)),
        opening_frames_(layout.frames_in(1000)),
        forgetting_(layout.hop_ms() / options.memory_ms) {
    reset();
  }

  /// The algorithm's initialisation. The first frame has the weight 1, so it replaces the averages.
  void reset() noexcept {
    model_.pi_2.fill(T(0.5));
    model_.lambda_2.fill(1);
    l_2_.fill(0);
    frames_seen_ = frames_since_fit_ = 0;
  }

  void process(Frame<T>& frame) noexcept {
    using namespace detail::wmm;
    const Index frames_to_fit = count_frame();
    raise_to_power(frame.periodogram, model_.equations.alpha() / 2, magnitude_);

    averages_.add(model_.equations, frame, magnitude_, weight(), frames_to_fit);  // (26) to (28)
    if (frames_to_fit > 0) {
      estimate_speech_power(model_, averages_);  // 1. P_S by (25)
      fit_noise(model_, averages_);              // 2. lambda_N_alpha by (10)
      fit_quiet_component(model_);               // 3. lambda_1 by (19) and (20),
      fit_loud_component(frames_to_fit);         //    and lambda_2 by (29), in one iteration of (22) and (23)
      adjust_weights(model_);                    // 4. pi_1 and pi_2 by (24)
    }
    const Bins<T>& speech = map_.speech_magnitude(model_, magnitude_);  // 5. S_MAP as a root of (17)
    set_prior_snr(model_.equations, speech, frame);                     // 6. xi by (18)
  }

 private:
  /// Returns 0 or, if a fit is due, the number of frames since the last, for all of which this frame then stands.
  Index count_frame() noexcept {
    ++frames_seen_;
    ++frames_since_fit_;
    const bool due = frames_since_fit_ == frames_between_fits_ || frames_seen_ <= opening_frames_;
    return due ? std::exchange(frames_since_fit_, 0) : 0;
  }

  /// Of the latest frame in the averages: the paper's 1 / l, until the memory is full.
  double weight() const noexcept { return std::min(std::max(1 / static_cast<double>(frames_seen_), forgetting_), 1.0); }

  void fit_loud_component(Index frames) noexcept {
    for (const auto k : packs(statistic_))
      statistic_[k] = detail::wmm::speech_statistic(model_, k, averages_.capped(k, magnitude_));  // (23)

    const auto smoothing = static_cast<T>(std::max(1 - static_cast<double>(frames) * forgetting_, 0.0));
    for (const auto k : packs(statistic_)) {
      const auto gamma_2 =  // (22)
          frames * model_.equations.gamma_2(statistic_[k], model_.pi_2[k], model_.lambda_1[k], model_.lambda_2[k]);
      l_2_[k] = smoothing * l_2_[k] + gamma_2;
      model_.lambda_2[k] = blend(statistic_[k], model_.lambda_2[k], gamma_2 / l_2_[k]);  // (29)
    }
  }

  WmmModel<T> model_;
  Index frames_between_fits_;
  Index opening_frames_;
  double forgetting_;  // the least weight of a frame
  std::int64_t frames_seen_ = 0;
  Index frames_since_fit_ = 0;
  detail::wmm::Averages<T> averages_{model_.layout.bins()};
  PaddedArray<T> l_2_{model_.layout.bins()};

  // Of the frame in hand.
  PaddedArray<T> magnitude_{model_.layout.bins()};  // |Y|^alpha
  PaddedArray<T> statistic_{model_.layout.bins()};  // S_alpha^(2 / beta)
  detail::wmm::MapEstimator<T> map_{model_.layout.bins()};
};

}  // namespace quell::inline QUELL_ISA
