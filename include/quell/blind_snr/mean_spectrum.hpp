#pragma once

#include <algorithm>
#include <cstdint>

#include "quell/core/frame.hpp"

namespace quell::inline QUELL_ISA::detail {

/// The mean of a per-bin power over any number of frames.
template <class T>
class MeanSpectrum {
 public:
  explicit MeanSpectrum(const FrameLayout& layout) : layout_(layout), recent_(layout.bins()), older_(layout.bins()) {}

  /// Of `power(k)`.
  template <class Power>
  void add(Power power) noexcept {
    for (const auto k : packs(recent_)) recent_[k] = recent_[k] + power(k);
    if (++frames_ % 256 != 0) return;
    // A sum in float would stop growing after some hours.
    for (Index bin = 0; bin < recent_.size(); ++bin) older_[bin] += recent_[bin];
    recent_.fill(0);
  }

  std::int64_t frames() const noexcept { return frames_; }

  /// The mean square of the bins whose centres lie between two frequencies.
  double power(double low_hz = 0, double high_hz = unlimited) const noexcept {
    double sum = 0;
    for (Index bin = 0; bin < layout_.bins(); ++bin) {
      if (layout_.frequency_hz(bin) < low_hz || layout_.frequency_hz(bin) > high_hz) continue;
      const bool has_mirror_image = bin > 0 && bin < layout_.spectrum_bins() - 1;
      sum += density(bin) * (bin < layout_.fine_bins() ? 1 : FrameLayout::pool_size) * (has_mirror_image ? 2 : 1);
    }
    return sum / static_cast<double>(layout_.fft_size());
  }

  /// The highest frequency that stands 10 dB over the spectrum's lowest point. Whatever is within 50 dB of its peak
  /// counts too, so that flat noise has the whole band; nothing counts that is 70 dB under it, as leakage is.
  double bandwidth_hz() const noexcept {
    if (frames_ == 0) return 0;
    const Index first = layout_.bins_up_to(100);
    const Index last = layout_.bins() - 1;
    double lowest = density(first);
    double highest = lowest;
    for (Index bin = first; bin < last; ++bin) {
      lowest = std::min(lowest, density(bin));
      highest = std::max(highest, density(bin));
    }
    const double threshold = std::clamp(10 * lowest, 1e-7 * highest, 1e-5 * highest);
    Index top = last;
    while (top > first && density(top) < threshold) --top;
    return top == last ? layout_.sample_rate() / 2 : layout_.frequency_hz(top);
  }

  void reset() noexcept {
    recent_.fill(0);
    older_.fill(0);
    frames_ = 0;
  }

 private:
  double density(Index bin) const noexcept {
    return (older_[bin] + recent_[bin]) / static_cast<double>(std::max<std::int64_t>(frames_, 1));
  }

  FrameLayout layout_;
  PaddedArray<T> recent_;
  PaddedArray<double> older_;
  std::int64_t frames_ = 0;
};

}  // namespace quell::inline QUELL_ISA::detail
