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
  const Window window = options.method == Method::steady ? Window::hann : Window::hamming;
  return FrameLayout({.sample_rate = rate, .overlap = 0.75, .window = window});
}

namespace detail {

/// Refuses now what making a Denoiser would refuse later.
inline void check_options(const DenoiserOptions& options) {
  checked_hz(options.sample_rate);
  require_channels(options.channels);
  require_attenuation(options.max_attenuation_db.value_or(0));
}

}  // namespace detail
}  // namespace quell::inline QUELL_ISA
