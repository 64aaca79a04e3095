#pragma once

#include <algorithm>

#include "quell/core/layout.hpp"
#include "quell/detail/samples.hpp"
#include "quell/simd/padded_array.hpp"

namespace quell::inline QUELL_ISA::detail {

/// The latest window of one channel, which fills a hop at a time.
template <class T>
class History {
 public:
  explicit History(const FrameLayout& layout)
      : window_size_(layout.window_size()), hop_size_(layout.hop_size()), samples_(window_size_ + max_lanes) {}

  /// How many more samples complete the hop.
  Index samples_wanted() const noexcept { return hop_size_ - written_; }

  /// Takes up to `samples_wanted()` samples, `stride` apart.
  template <class Sample>
  void write(const Sample* samples, Index stride, Index count) noexcept {
    copy_samples(samples, stride, newest_hop() + written_, 1, count);
    written_ += count;
  }

  /// The whole window, once the hop is complete. What cannot be sound, such as NaN, has become zero.
  Bins<T> screened() noexcept {
    screen_samples(newest_hop(), hop_size_);
    return {assume_padded, samples_.data(), window_size_};
  }

  /// Drops the oldest hop, to make room for the next.
  void advance() noexcept {
    std::copy(samples_.data() + hop_size_, samples_.data() + window_size_, samples_.data());
    written_ = 0;
  }

  void reset() noexcept {
    samples_.fill(0);
    written_ = 0;
  }

 private:
  T* newest_hop() noexcept { return samples_.data() + window_size_ - hop_size_; }

  Index window_size_;
  Index hop_size_;
  PaddedArray<T> samples_;
  Index written_ = 0;
};

}  // namespace quell::inline QUELL_ISA::detail
