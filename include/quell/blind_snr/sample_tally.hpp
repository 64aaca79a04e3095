#pragma once

#include <algorithm>
#include <cstdint>

#include "quell/detail/samples.hpp"
#include "quell/simd/bin_math.hpp"
#include "quell/simd/padded_array.hpp"

namespace quell::inline QUELL_ISA::detail {

/// Counts a recording's samples, and finds its peak and its clipping.
template <class T>
class SampleTally {
 public:
  void add(const T* samples, Index stride, Index count) noexcept {
    for (Index at = 0; at < count; at += block_.size()) {
      const Index step = std::min(block_.size(), count - at);
      copy_samples(samples + at * stride, stride, block_.data(), 1, step);
      std::fill(block_.data() + step, block_.data() + padded_size(step), T(0));
      screen_samples(block_.data(), step);
      Pack<T> peak = peak_;
      Pack<T> clipped = 0;
      for (const auto k : Packs<T>{step}) {
        peak = max(peak, abs(block_[k]));
        clipped = clipped + select(abs(block_[k]) < clipping_level, 0, 1);
      }
      peak_ = peak.largest();
      clipped_ += static_cast<std::int64_t>(clipped.sum());
    }
    count_ += count;
  }

  std::int64_t count() const noexcept { return count_; }
  double peak() const noexcept { return peak_; }
  double clipped_fraction() const noexcept {
    return static_cast<double>(clipped_) / static_cast<double>(std::max<std::int64_t>(count_, 1));
  }

  void reset() noexcept {
    peak_ = 0;
    count_ = clipped_ = 0;
  }

 private:
  static constexpr double clipping_level = 0.99;  // the top of 8-bit audio is 0.992

  PaddedArray<T> block_{256};
  T peak_ = 0;
  std::int64_t count_ = 0;
  std::int64_t clipped_ = 0;
};

}  // namespace quell::inline QUELL_ISA::detail
