#pragma once

#include "quell/core/layout.hpp"
#include "quell/options.hpp"
#include "quell/stft/stream.hpp"

namespace quell::inline QUELL_ISA {

namespace detail {

/// The two that are meant for everyday use on speech, as against music or research.
constexpr bool is_for_speech(Method method) noexcept {
  return method == Method::standard || method == Method::statistical;
}

}  // namespace detail

/// The frames that a Denoiser with these options works on.
inline FrameLayout frame_layout(const DenoiserOptions& options) {
  const SampleRate rate = options.sample_rate;
  const bool for_speech = detail::is_for_speech(options.method);
  if (options.low_latency)
    return FrameLayout(
        {.sample_rate = rate, .overlap = 1 - 5.0 / 32, .window = Window::low_latency, .pool_highs = for_speech});
  if (for_speech) return FrameLayout({.sample_rate = rate, .pool_highs = true});
  const Window window = options.method == Method::steady ? Window::hann : Window::hamming;
  return FrameLayout({.sample_rate = rate, .overlap = 0.75, .window = window});
}

namespace detail {

constexpr StreamOptions stream_options(const DenoiserOptions& options) noexcept {
  const bool steady = options.method == Method::steady;
  // Rumble can pass for an offset, and the papers' methods should see the frames that their papers would.
  return {.channels = options.channels,
          .link_channels = options.link_channels,
          .skip_near_silence = !steady,
          .mirror_offsets = steady || is_for_speech(options.method),
          .fade_in = options.method == Method::standard};
}

/// Refuses now what making a Denoiser would refuse later.
inline void check_options(const DenoiserOptions& options) {
  checked_hz(options.sample_rate);
  require_channels(options.channels);
  require_attenuation(options.max_attenuation_db.value_or(0));
}

}  // namespace detail
}  // namespace quell::inline QUELL_ISA
