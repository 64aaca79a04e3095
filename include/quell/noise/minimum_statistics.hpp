#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <vector>

#include "quell/core/processor.hpp"

namespace quell::inline QUELL_ISA {

struct MinimumStatisticsOptions {
  /// How far back the minimum is sought. It must outlast a word; rising noise is followed this late.
  double search_ms = 1536;
};

/// Estimates the noise PSD as the bias-corrected minimum of an optimally smoothed periodogram (Martin 2001).
///
/// The paper's constants are for a hop of 16 ms, and are rescaled to the layout's. It gives no start: here the first
/// 100 ms are averaged, since the minimum of one raw periodogram would stay far too low for a whole search window.
template <std::floating_point T>
class MinimumStatistics : public Stage<T, Field::none, Field::noise_psd> {
 public:
  explicit MinimumStatistics(const FrameLayout& layout, const MinimumStatisticsOptions& options = {})
      : MinimumStatistics::Stage(layout),
        subwindow_frames_(checked_subwindow_frames(layout, options)),
        warm_up_frames_(layout.frames_in(100)),
        max_keep_(rescaled(0.96)),
        min_keep_(rescaled(0.3)),
        correction_keep_(rescaled(0.7)),
        max_moment_keep_(rescaled(0.8)),
        minima_(subwindows, array()) {}

  void process(Frame<T>& frame) noexcept {
    if (frames_seen_ < warm_up_frames_) {
      warm_up(frame.periodogram);
    } else {
      smooth(frame.periodogram);
      search();
    }
    copy(noise_, frame.noise_psd);
  }

  void reset() noexcept {
    frames_seen_ = 0;
    frame_in_subwindow_ = 0;
    oldest_ = 0;
    correction_ = 1;
  }

 private:
  using Array = PaddedArray<T>;
  static constexpr Index subwindows = 8;  // U
  static constexpr T nothing_yet = T(1e30);

  static Index checked_subwindow_frames(const FrameLayout& layout, const MinimumStatisticsOptions& options) {
    detail::require_within(options.search_ms, 100, 60000, "search_ms must be from 100 to 60000");
    return std::max<Index>(3, layout.frames_in(options.search_ms / subwindows));
  }
  Array array() const { return Array(this->layout().bins(), 1); }
  T rescaled(double keep) const noexcept { return static_cast<T>(std::pow(keep, this->layout().hop_ms() / 16)); }

  /// B(n): how far the minimum of n frames lies under their mean.
  class Bias {
   public:
    explicit Bias(Index frames) noexcept {
      constexpr std::array<double, 18> n{1, 2, 5, 8, 10, 15, 20, 30, 40, 60, 80, 120, 140, 160, 180, 220, 260, 300};
      constexpr std::array<double, 18> m{0,    .26,  .48, .58, .61, .668, .705, .762, .8,
                                         .841, .865, .89, .9,  .91, .92,  .93,  .935, .94};
      const double x = std::min(static_cast<double>(frames), n.back());
      std::size_t i = 1;
      while (n[i] < x) ++i;
      const double shape = m[i - 1] + (m[i] - m[i - 1]) * (x - n[i - 1]) / (n[i] - n[i - 1]);
      twice_shape_ = static_cast<T>(2 * shape);
      scale_ = static_cast<T>(2 * static_cast<double>(frames - 1) * (1 - shape));
    }
    QUELL_INLINE Pack<T> operator()(Pack<T> q) const noexcept { return 1 + scale_ * q / (1 - twice_shape_ * q); }

   private:
    T twice_shape_;
    T scale_;
  };

  void warm_up(const Bins<T>& periodogram) noexcept {
    const T keep = 1 - 1 / static_cast<T>(++frames_seen_);
    for (const auto k : packs(noise_)) noise_[k] = smoothed_[k] = blend(smoothed_[k], periodogram[k], keep);
    smooth_across_bins(noise_);
    if (frames_seen_ < warm_up_frames_) return;
    for (const auto k : packs(noise_)) {
      smoothed_[k] = smoothed_mean_[k] = window_minimum_[k] = noise_[k];
      deviation_[k] = 0.3 * noise_[k];
    }
    for (Array& minimum : minima_) copy(noise_, minimum);
    start_subwindow();
  }

  /// Updates P and its variance, which is kept as a root because a fourth power of amplitude would underflow.
  void smooth(const Bins<T>& periodogram) noexcept {
    const T power = mean(smoothed_);
    const T lag = std::min(power / mean(periodogram) - 1, T(1e3));
    correction_ += (1 - correction_keep_) * (std::max(1 / (1 + lag * lag), correction_keep_) - correction_);
    const T snr = std::clamp(power / mean(noise_), T(1), T(1e12));
    const T least_keep = std::min(min_keep_, std::pow(snr, static_cast<T>(-this->layout().hop_ms() / 64)));
    const T most_keep = max_keep_ * correction_;

    for (const auto k : packs(noise_)) {
      const auto per_noise = 1 / noise_[k];
      const auto relative = [per_noise](Pack<T> x) { return clamp(x * per_noise, 1e-9, 1e12); };
      const auto alpha = max(most_keep / (1 + square(relative(smoothed_[k]) - 1)), least_keep);
      const auto beta = min(square(alpha), max_moment_keep_);
      smoothed_[k] = blend(smoothed_[k], periodogram[k], alpha);
      const auto step = relative(abs(smoothed_[k] - smoothed_mean_[k]));
      const auto variance = max(beta * (square(relative(deviation_[k])) + (1 - beta) * square(step)), 1e-8);
      smoothed_mean_[k] = blend(smoothed_mean_[k], smoothed_[k], beta);
      deviation_[k] = noise_[k] * sqrt(variance);
      q_[k] = min(0.5 * variance, 0.5);
    }
  }

  void search() noexcept {
    const T mean_q = mean(q_);
    const T correction = 1 + T(2.12) * std::sqrt(mean_q);  // B_c
    const bool first = ++frame_in_subwindow_ == 1;
    const bool last = frame_in_subwindow_ == subwindow_frames_;
    // A minimum on the first or last frame may lie on a slope, so it is no local minimum.
    const Pack<T> edge = first || last ? nothing_yet : 0;
    const Bias window_bias = window_bias_;
    const Bias subwindow_bias = subwindow_bias_;

    for (const auto k : packs(noise_)) {
      const auto candidate = smoothed_[k] * correction * window_bias(q_[k]);
      const auto local = smoothed_[k] * correction * subwindow_bias(q_[k]);
      const auto is_new = candidate < minimum_[k];
      minimum_[k] = min(minimum_[k], candidate);
      local_minimum_[k] = select(is_new, local, local_minimum_[k]);
      inner_minimum_[k] = select(is_new, max(local, edge), inner_minimum_[k]);
      if (!first && !last) noise_[k] = window_minimum_[k] = min(window_minimum_[k], local_minimum_[k]);
    }
    if (last) finish_subwindow(mean_q);
  }

  void finish_subwindow(T mean_q) noexcept {
    copy(minimum_, minima_[oldest_]);
    oldest_ = (oldest_ + 1) % minima_.size();
    const double slope = mean_q < T(0.03) ? 8 : mean_q < T(0.05) ? 4 : mean_q < T(0.06) ? 2 : 1.2;
    const double subwindow_ms = static_cast<double>(subwindow_frames_) * this->layout().hop_ms();
    const Pack<T> rise = std::pow(slope, subwindow_ms / 192);

    for (const auto k : packs(noise_)) {
      Pack<T> lowest = nothing_yet;
      for (const Array& minimum : minima_) lowest = min(lowest, minimum[k]);
      // A local minimum a little above the old one is rising noise, and replaces the whole window.
      const auto is_rising = (lowest < inner_minimum_[k]) & (inner_minimum_[k] < rise * lowest);
      window_minimum_[k] = select(is_rising, inner_minimum_[k], lowest);
      for (Array& minimum : minima_) minimum[k] = select(is_rising, inner_minimum_[k], minimum[k]);
    }
    start_subwindow();
  }

  void start_subwindow() noexcept {
    frame_in_subwindow_ = 0;
    minimum_.fill(nothing_yet);
    inner_minimum_.fill(nothing_yet);
  }

  Index subwindow_frames_;  // V
  Index warm_up_frames_;
  Bias window_bias_{subwindows * subwindow_frames_};
  Bias subwindow_bias_{subwindow_frames_};
  T max_keep_;
  T min_keep_;
  T correction_keep_;
  T max_moment_keep_;

  Index frames_seen_ = 0;
  Index frame_in_subwindow_ = 0;
  std::size_t oldest_ = 0;
  T correction_ = 1;                // alpha_c
  Array smoothed_ = array();        // P
  Array smoothed_mean_ = array();   // the first moment of P
  Array deviation_ = array();       // the root of P's variance
  Array q_ = array();               // 1 / Q_eq
  Array minimum_ = array();         // actmin
  Array local_minimum_ = array();   // actmin_sub
  Array inner_minimum_ = array();   // actmin_sub where lmin_flag is set
  Array window_minimum_ = array();  // P_min_u
  Array noise_ = array();
  std::vector<Array> minima_;
};

}  // namespace quell::inline QUELL_ISA
