#pragma once

#include <cmath>
#include <numbers>

#include "quell/core/layout.hpp"
#include "quell/simd/padded_array.hpp"

namespace quell::inline QUELL_ISA {

/// Sample n of a layout's analysis window. Windows are sampled between their zeros, so every sample counts.
inline double window_value(const FrameLayout& layout, Index n) noexcept {
  const auto arch = [](Index i, Index length) {
    return std::sin(std::numbers::pi * (static_cast<double>(i) + 0.5) / static_cast<double>(length));
  };
  const Index size = layout.window_size();
  if (layout.window() == Window::low_latency) {
    const Index rise = size - layout.hop_size();
    return n < rise ? arch(n, 2 * rise) : arch(size - 1 - n, 2 * layout.hop_size());
  }
  const double root = arch(n, size);
  if (layout.window() == Window::sqrt_hann) return root;
  return layout.window() == Window::hann ? root * root : 0.08 + 0.92 * root * root;
}

/// An analysis window, and the synthesis window that undoes it exactly.
template <class T>
struct WindowPair {
  /// Of unit energy, which gives Frame its scale.
  PaddedArray<T> analysis;
  /// For the last `latency_samples()` of a frame. It includes the inverse FFT's scale.
  PaddedArray<T> synthesis;

  explicit WindowPair(const FrameLayout& layout) : analysis(layout.window_size()), synthesis(layout.latency_samples()) {
    PaddedArray<double> window(layout.window_size());
    double energy = 0;
    for (Index n = 0; n < window.size(); ++n) {
      window[n] = window_value(layout, n);
      energy += window[n] * window[n];
    }
    for (Index n = 0; n < window.size(); ++n) {
      window[n] /= std::sqrt(energy);
      analysis[n] = static_cast<T>(window[n]);
    }

    // The product of the two windows: the analysis window squared, or for low latency a Hann window of two hops.
    const Index length = synthesis.size();
    const Index skipped = window.size() - length;
    const auto product = [&](Index n) {
      const bool mirrored = layout.window() == Window::low_latency && n < length / 2;
      return std::pow(window[skipped + (mirrored ? length - 1 - n : n)], 2);
    };
    for (Index n = 0; n < length; ++n) {
      double overlapped = 0;
      for (Index m = n % layout.hop_size(); m < length; m += layout.hop_size()) overlapped += product(m);
      synthesis[n] =
          static_cast<T>(product(n) / (overlapped * window[skipped + n]) * 2 / static_cast<double>(layout.fft_size()));
    }
  }
};

}  // namespace quell::inline QUELL_ISA
