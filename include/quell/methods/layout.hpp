#pragma once

#include "quell/core/layout.hpp"
#include "quell/options.hpp"

namespace quell::inline QUELL_ISA {

/// The frames that a Denoiser with these options works on.
inline FrameLayout frame_layout(const DenoiserOptions& options) {
  const SampleRate rate = options.sample_rate;
  const bool for_speech = options.method == Method::standard || options.method == Method::statistical;
  if (options.low_latency)
    return FrameLayout(
        {.sample_rate = rate, .overlap = 1 - 5.0 / 32, .window = Window::low_latency, .pool_highs = for_speech});
  if (for_speech) return FrameLayout({.sample_rate = rate, .pool_highs = true});
  return FrameLayout({.sample_rate = rate, .overlap = 0.75, .window = Window::hamming});
}

}  // namespace quell::inline QUELL_ISA
