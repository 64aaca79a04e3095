#pragma once

#include <algorithm>
#include <cstdint>
#include <span>

#include "quell/core/frame.hpp"
#include "quell/detail/samples.hpp"

namespace quell::inline QUELL_ISA::detail {

/// Cuts a signal into hops that are finite and free of DC. A high-pass filter would take rumble too, which is noise to
/// be measured, and would ring into digital silence, which must stay zero.
template <class T>
class DcRemover {
 public:
  explicit DcRemover(const FrameLayout& layout) : hop_(layout.hop_size()), memory_hops_(layout.frames_in(2000)) {}

  /// Calls `on_hop(std::span<const T>)` for each hop that these samples, `stride` apart, complete.
  template <class OnHop>
  void push(const T* samples, Index stride, Index count, OnHop on_hop) noexcept {
    for (Index at = 0; at < count;) {
      // Starting with the first sound makes the result exactly independent of any padding before it.
      if (hops_with_sound_ == 0 && filled_ == 0 && samples[at * stride] == 0) {
        ++at;
        ++leading_zeros_;
        continue;
      }
      const Index step = std::min(hop_.size() - filled_, count - at);
      copy_samples(samples + at * stride, stride, hop_.data() + filled_, 1, step);
      at += step;
      filled_ += step;
      if (filled_ < hop_.size()) continue;
      remove_dc();
      on_hop(std::span<const T>(hop_.data(), static_cast<std::size_t>(filled_)));
      filled_ = 0;
    }
  }

  /// How many samples were not digital silence, to within a hop.
  std::int64_t samples_with_sound() const noexcept { return hops_with_sound_ * hop_.size() + filled_; }

  /// How many samples came before the first hop.
  std::int64_t leading_zeros() const noexcept { return leading_zeros_; }

  void reset() noexcept {
    filled_ = 0;
    leading_zeros_ = 0;
    hops_with_sound_ = 0;
    dc_ = 0;
  }

 private:
  void remove_dc() noexcept {
    screen_samples(hop_.data(), hop_.size());
    const auto unless_zero = [this](PackIndex<T> k, Pack<T> value) { return select(0 < abs(hop_[k]), value, 0); };
    if (mean<T>(hop_.size(), [this](auto k) { return abs(hop_[k]); }) == 0) return;
    if (hops_with_sound_++ == 0) dc_ = hop_[0];  // so that a constant leaves no rounding error
    const T offset = mean<T>(hop_.size(), [&](auto k) { return unless_zero(k, hop_[k] - dc_); });
    dc_ += offset / static_cast<T>(std::min<std::int64_t>(hops_with_sound_, memory_hops_));
    for (const auto k : packs(hop_)) hop_[k] = unless_zero(k, hop_[k] - dc_);
  }

  PaddedArray<T> hop_;
  Index memory_hops_;
  Index filled_ = 0;
  std::int64_t hops_with_sound_ = 0;
  std::int64_t leading_zeros_ = 0;
  T dc_ = 0;
};

}  // namespace quell::inline QUELL_ISA::detail
