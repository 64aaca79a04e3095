#pragma once

#include <algorithm>
#include <memory>

#include "quell/core/frame.hpp"
#include "quell/core/layout.hpp"
#include "quell/detail/fft.hpp"
#include "quell/detail/shared_table.hpp"
#include "quell/stft/windows.hpp"

namespace quell {

/// Turns one channel's frames back into samples: gain, inverse FFT and overlap-add.
template <std::floating_point T>
class Synthesizer {
 public:
  explicit Synthesizer(const FrameLayout& layout)
      : layout_(layout),
        fft_(detail::shared_table<detail::RealFft<T>>(layout.fft_size())),
        windows_(detail::shared_table<WindowPair<T>>(layout)),
        samples_(layout.fft_size() + detail::max_lanes),
        overlap_(layout.latency_samples()) {}

  /// Completes the next hop. The frame's spectrum serves as work space, and is lost.
  void synthesize(Frame<T>& frame, const Bins<T>& gain) noexcept {
    auto& [real, imag] = frame.spectrum;
    for (const auto k : packs(gain)) {
      real[k] = real[k] * gain[k];
      imag[k] = imag[k] * gain[k];
    }
    fft_->inverse({real.data(), imag.data()}, samples_.data());
    advance();
    const Bins<T> newest(samples_.data() + layout_.window_size() - overlap_.size(), overlap_.size());
    const Bins<T>& window = windows_->synthesis;
    for (const auto k : packs(window)) overlap_[k] = overlap_[k] + newest[k] * window[k];
  }

  /// Completes the next hop with a silent frame.
  void advance() noexcept {
    T* const kept_end =
        std::copy(overlap_.data() + layout_.hop_size(), overlap_.data() + overlap_.size(), overlap_.data());
    std::fill(kept_end, overlap_.data() + overlap_.size(), T(0));
  }

  /// The `hop_size()` samples that were completed last.
  const T* hop() const noexcept { return overlap_.data(); }

  void reset() noexcept { overlap_.fill(0); }

 private:
  FrameLayout layout_;
  std::shared_ptr<const detail::RealFft<T>> fft_;
  std::shared_ptr<const WindowPair<T>> windows_;
  detail::PaddedArray<T> samples_;
  detail::PaddedArray<T> overlap_;
};

}  // namespace quell
