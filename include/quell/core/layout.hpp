#pragma once

#include <algorithm>
#include <cmath>

#include "quell/core/units.hpp"
#include "quell/detail/fft.hpp"
#include "quell/detail/require.hpp"
#include "quell/options.hpp"

namespace quell::inline QUELL_ISA {

enum class Window {
  sqrt_hann,
  hann,
  hamming,
  /// Rises for all but one hop and falls within it. Synthesis uses the last two hops only, which is then the latency.
  low_latency,
};

struct FrameOptions {
  SampleRate sample_rate;
  double window_ms = 32;
  double overlap = 0.5;
  Window window = Window::sqrt_hann;
  /// Above about 8 kHz, where speech has no fine structure, the stages get one bin for every eight of the spectrum.
  bool pool_highs = false;
};

/// How a signal is cut into frames and bins, and the conversions from physical units that follow from it.
class FrameLayout {
 public:
  /// How many of the spectrum's bins a pooled bin stands for.
  static constexpr Index pool_size = 8;

  explicit FrameLayout(const FrameOptions& options)
      : sample_rate_(detail::checked_hz(options.sample_rate)), window_(options.window) {
    detail::require_within(options.window_ms, 4, 1000, "window_ms must be from 4 to 1000");
    detail::require_within(options.overlap, 0.5, 0.9375, "overlap must be from 0.5 to 0.9375");
    // Rounding the hop down keeps the latency within what was asked for.
    const double hop = std::floor(options.window_ms * sample_rate_ / 1000 * (1 - options.overlap) + 1e-6);
    hop_size_ = static_cast<Index>(hop);
    window_size_ = std::lround(hop / (1 - options.overlap));
    fft_size_ = detail::fft_size_for(window_size_);
    bins_ = fine_bins_ = spectrum_bins();
    if (options.pool_highs) pool_bins_above(7000);
  }

  double sample_rate() const noexcept { return sample_rate_; }
  Window window() const noexcept { return window_; }
  Index window_size() const noexcept { return window_size_; }
  Index hop_size() const noexcept { return hop_size_; }
  Index fft_size() const noexcept { return fft_size_; }
  Index spectrum_bins() const noexcept { return fft_size_ / 2 + 1; }
  /// What the stages work on: the `fine_bins()`, which are the spectrum's own, and then any pooled ones.
  Index bins() const noexcept { return bins_; }
  Index fine_bins() const noexcept { return fine_bins_; }
  Index pooled_bins() const noexcept { return bins_ - fine_bins_; }
  Index latency_samples() const noexcept { return window_ == Window::low_latency ? 2 * hop_size_ : window_size_; }

  double hop_ms() const noexcept { return 1000 * static_cast<double>(hop_size_) / sample_rate_; }
  /// Of a fine bin.
  double bin_width_hz() const noexcept { return sample_rate_ / static_cast<double>(fft_size_); }
  /// Of a bin's centre.
  double frequency_hz(Index bin) const noexcept {
    const double pools_below = std::max(static_cast<double>(bin - fine_bins_) + 0.5, 0.0);
    return (static_cast<double>(bin) + pools_below * (pool_size - 1)) * bin_width_hz();
  }

  /// How many bins begin at or below a frequency.
  Index bins_up_to(double hz) const noexcept {
    const Index highest = static_cast<Index>(std::min(hz, sample_rate_) / bin_width_hz());
    return std::min({bins_, highest + 1, fine_bins_ + std::max<Index>(highest - fine_bins_, 0) / pool_size + 1});
  }
  /// The nearest number of hops, at least one.
  Index frames_in(double ms) const noexcept { return std::max<Index>(1, std::lround(ms / hop_ms())); }
  /// The share of its old value that a recursive average with this time constant keeps at each hop.
  double keep(double time_constant_ms) const noexcept {
    return time_constant_ms > 0 ? std::exp(-hop_ms() / time_constant_ms) : 0;
  }

  bool operator==(const FrameLayout&) const = default;

 private:
  // Pools come in whole packs, which leaves 256 fine bins in a 32 ms window at every common rate.
  void pool_bins_above(double hz) noexcept {
    const Index pools = (spectrum_bins() - bins_up_to(hz) - 1) / (pool_size * max_lanes) * max_lanes;
    if (pools == 0) return;
    fine_bins_ = spectrum_bins() - 1 - pools * pool_size;
    bins_ = fine_bins_ + pools;
  }

  double sample_rate_;
  Window window_;
  Index window_size_;
  Index hop_size_;
  Index fft_size_;
  Index bins_;
  Index fine_bins_;
};

}  // namespace quell::inline QUELL_ISA
