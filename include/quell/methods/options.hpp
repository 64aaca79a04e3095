#pragma once

#include <array>
#include <optional>
#include <string_view>
#include <utility>

#include "quell/core/layout.hpp"

namespace quell {

enum class Method {
  standard,   ///< "default": the best that quell has
  wmm,        ///< the WMM paper's causal estimator
  wmm_batch,  ///< its non-causal estimator, which needs the whole recording
  dd_lsa,     ///< its baseline: decision-directed SNR and the log-spectral amplitude gain
  gmm_map,    ///< the GMM paper's sub-band estimator, by maximum a posteriori
  gmm_cdf,    ///< the same by CDF mapping
  ms_wiener,  ///< its baseline: minimum statistics and the Wiener gain
};

inline constexpr std::array<std::pair<std::string_view, Method>, 7> method_names{{
    {"default", Method::standard},
    {"wmm", Method::wmm},
    {"wmm-batch", Method::wmm_batch},
    {"dd-lsa", Method::dd_lsa},
    {"gmm-map", Method::gmm_map},
    {"gmm-cdf", Method::gmm_cdf},
    {"ms-wiener", Method::ms_wiener},
}};

/// Whether the method can use a model that was fitted to the whole recording.
constexpr bool fits_a_model(Method method) noexcept {
  return method == Method::wmm_batch || method == Method::gmm_map || method == Method::gmm_cdf;
}

struct DenoiserOptions {
  SampleRate sample_rate;
  int channels = 1;
  Method method = Method::standard;
  /// No bin is turned down by more. If empty, the method's own: see `default_attenuation_db`.
  std::optional<double> max_attenuation_db{};
  /// A latency of at most 10 ms instead of 32, for about three times the work.
  bool low_latency = false;
  /// One gain for all channels, so that a stereo image holds still.
  bool link_channels = false;
  /// For whole recordings: do not look ahead, and so give exactly what a live Denoiser would.
  bool causal = false;
};

/// The papers' methods have their paper's gain floor, which for the Wiener gain is none.
constexpr double default_attenuation_db(Method method) noexcept {
  return method == Method::standard || method == Method::dd_lsa ? 25 : unlimited;
}

inline FrameLayout frame_layout(const DenoiserOptions& options) {
  const SampleRate rate = options.sample_rate;
  const bool standard = options.method == Method::standard;
  if (options.low_latency)
    return FrameLayout(
        {.sample_rate = rate, .overlap = 1 - 5.0 / 32, .window = Window::low_latency, .pool_highs = standard});
  if (standard) return FrameLayout({.sample_rate = rate, .pool_highs = true});
  return FrameLayout({.sample_rate = rate, .overlap = 0.75, .window = Window::hamming});
}

}  // namespace quell
