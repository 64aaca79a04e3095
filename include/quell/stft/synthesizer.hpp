#pragma once

#include <algorithm>
#include <memory>

#include "quell/core/frame.hpp"
#include "quell/core/layout.hpp"
#include "quell/detail/fft.hpp"
#include "quell/detail/shared_table.hpp"
#include "quell/detail/work_space.hpp"
#include "quell/stft/pooling.hpp"
#include "quell/stft/silence.hpp"
#include "quell/stft/windows.hpp"

namespace quell::inline QUELL_ISA {

/// Turns one channel's frames back into samples: gain, inverse FFT and overlap-add.
template <std::floating_point T>
class Synthesizer {
 public:
  explicit Synthesizer(const FrameLayout& layout)
      : layout_(layout),
        fft_(detail::shared_table<detail::RealFft<T>>(layout.fft_size())),
        windows_(detail::shared_table<WindowPair<T>>(layout)),
        samples_(layout.fft_size() + max_lanes),
        overlap_(layout.latency_samples()) {}

  /// Completes the next hop. The frame's spectrum serves as work space, and is lost.
  QUELL_OWN_STACK void synthesize(Frame<T>& frame, const Bins<T>& gain, Extent audible) noexcept {
    apply_gain(frame.spectrum, gain);
    advance();
    auto samples = samples_.borrow();
    fft_->inverse({frame.spectrum.real.data(), frame.spectrum.imag.data()}, samples.data());
    std::fill_n(samples.data(), audible.begin, T(0));
    std::fill(samples.data() + audible.end, samples.data() + layout_.window_size(), T(0));
    std::fill_n(samples.data() + layout_.fft_size(), max_lanes, T(0));  // the last pack may reach here
    const Bins<T> newest(assume_padded, samples.data() + layout_.window_size() - overlap_.size(), overlap_.size());
    const Bins<T> window = windows_->synthesis;
    Bins<T> overlap = overlap_;
    for (const auto k : packs(window)) overlap[k] = overlap[k] + newest[k] * window[k];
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
  QUELL_FLATTEN void apply_gain(typename Frame<T>::Spectrum spectrum, const Bins<T> gain) const noexcept {
    constexpr Index pool_size = FrameLayout::pool_size;
    const auto scale = [&](PackIndex<T> k, Pack<T> factor) {
      spectrum.real[k] = spectrum.real[k] * factor;
      spectrum.imag[k] = spectrum.imag[k] * factor;
    };
    const Index fine = layout_.fine_bins();
    for (const auto k : Packs<T>{fine}) scale(k, gain[k]);
    if (layout_.pooled_bins() == 0) return;
    for (PackIndex<T> k{fine}; k != gain.size(); ++k)
      detail::spread_over_runs<pool_size>(gain[k], PackIndex<T>{fine + (k.first - fine) * pool_size}, scale);
    spectrum.real[layout_.spectrum_bins() - 1] *= gain[gain.size() - 1];  // the bin at half the rate is in no pool
  }

  FrameLayout layout_;
  std::shared_ptr<const detail::RealFft<T>> fft_;
  std::shared_ptr<const WindowPair<T>> windows_;
  detail::FrameWorkSpace<T> samples_;
  PaddedArray<T> overlap_;
};

}  // namespace quell::inline QUELL_ISA
