#pragma once

#include <utility>

#include "quell/core/processor.hpp"
#include "quell/detail/work_space.hpp"

namespace quell::inline QUELL_ISA {

struct GeometricMeanOptions {
  /// The second estimator's share of the mean.
  double second_weight = 0.5;
};

/// Runs two a priori SNR estimators on each frame and averages their results in dB. Their errors differ, so the mean is
/// better than either; `first | second` would only overwrite the first.
template <FrameProcessor First, FrameProcessor Second>
class GeometricMean : public Stage<typename First::Scalar, fields_read<First> | fields_read<Second>,
                                   fields_written<First> | fields_written<Second>> {
  using T = typename First::Scalar;
  static_assert(has(fields_written<First>, Field::prior_snr) && has(fields_written<Second>, Field::prior_snr),
                "quell: both stages of a GeometricMean must declare that they write prior_snr");

 public:
  GeometricMean(const FrameLayout& layout, First first, Second second, const GeometricMeanOptions& options = {})
      : GeometricMean::Stage(layout),
        first_(std::move(first)),
        second_(std::move(second)),
        first_weight_(static_cast<T>(1 - options.second_weight)),
        first_snr_(layout.bins()) {
    detail::require_within(options.second_weight, 0, 1, "second_weight must be from 0 to 1");
    detail::require(stage_fits(first_, layout) && stage_fits(second_, layout),
                    "a stage was built for another FrameLayout");
  }

  void process(Frame<T>& frame) noexcept {
    first_.process(frame);
    auto first_snr = first_snr_.borrow();
    copy(frame.prior_snr, first_snr);
    second_.process(frame);
    auto log2_factor = log2_factor_.borrow();  // that takes the second estimate to the mean
    for (const auto k : packs(first_snr))
      log2_factor[k] = first_weight_ * log2(ratio(first_snr[k], max(frame.prior_snr[k], 1e-12)));
    for (const auto k : packs(first_snr)) frame.prior_snr[k] = max(frame.prior_snr[k], 1e-12) * exp2(log2_factor[k]);
  }

  void on_silence(Frame<T>& frame) noexcept {
    notify_of_silence(first_, frame);
    notify_of_silence(second_, frame);
  }

  void reset() noexcept {
    first_.reset();
    second_.reset();
  }

 private:
  First first_;
  Second second_;
  T first_weight_;
  detail::WorkSpace<T> first_snr_;
  detail::WorkSpace<T> log2_factor_{this->layout().bins()};
};

}  // namespace quell::inline QUELL_ISA
