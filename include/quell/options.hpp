#pragma once

// The plain types of the facades. They need no Eigen, and are the same for every instruction set.

#include <array>
#include <cstddef>
#include <limits>
#include <optional>
#include <string_view>
#include <type_traits>
#include <utility>

namespace quell {

/// For a memory that never forgets, or an attenuation without a limit.
inline constexpr double unlimited = std::numeric_limits<double>::infinity();

/// A rate in Hz. It has no default, and takes any arithmetic type without a narrowing error.
class SampleRate {
 public:
  template <class Number>
    requires std::is_arithmetic_v<Number>
  // NOLINTNEXTLINE(google-explicit-constructor)
  constexpr SampleRate(Number hz) noexcept : hz_(static_cast<double>(hz)) {}

  constexpr double hz() const noexcept { return hz_; }

 private:
  double hz_;
};

enum class Method {
  standard,     ///< "default": speech in any noise
  wmm,          ///< the WMM paper's causal estimator
  wmm_batch,    ///< its non-causal estimator, which needs the whole recording
  dd_lsa,       ///< its baseline: decision-directed SNR and the log-spectral amplitude gain
  gmm_map,      ///< the GMM paper's sub-band estimator, by maximum a posteriori
  gmm_cdf,      ///< the same by CDF mapping
  ms_wiener,    ///< its baseline: minimum statistics and the Wiener gain
  statistical,  ///< speech, with the least CPU and code: no network
  steady,       ///< music, singing or animals: only a fixed noise spectrum goes
};

inline constexpr std::array<std::pair<std::string_view, Method>, 9> method_names{{
    {"default", Method::standard},
    {"statistical", Method::statistical},
    {"steady", Method::steady},
    {"wmm", Method::wmm},
    {"wmm-batch", Method::wmm_batch},
    {"dd-lsa", Method::dd_lsa},
    {"gmm-map", Method::gmm_map},
    {"gmm-cdf", Method::gmm_cdf},
    {"ms-wiener", Method::ms_wiener},
}};

/// Whether the method can use a model that was fitted to the whole recording.
constexpr bool fits_a_model(Method method) noexcept {
  return method == Method::steady || method == Method::wmm_batch || method == Method::gmm_map ||
         method == Method::gmm_cdf;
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

/// The default method goes this deep only in the highs and under 80 Hz: see ResidualFloor.
/// The WMM paper's methods have that paper's gain floor. The GMM paper has none, but its gains need one to be of use.
constexpr double default_attenuation_db(Method method) noexcept {
  if (method == Method::standard) return 50;
  if (method == Method::wmm || method == Method::wmm_batch) return unlimited;
  return method == Method::gmm_map || method == Method::gmm_cdf || method == Method::ms_wiener ? 10 : 25;
}

/// What a chain makes of its input just now.
struct Levels {
  /// That the latest frame holds speech, from 0 to 1.
  double speech_probability;
  /// Enhanced power over noise power in about the last 100 ms, from -60 to 120.
  double snr_db;
  /// The noise's mean square in dB, at least -200.
  double noise_dbfs;
};

enum class SnrMethod { standard, gmm_easy, gmm_compensated };

inline constexpr std::array<std::pair<std::string_view, SnrMethod>, 3> snr_method_names{{
    {"default", SnrMethod::standard},
    {"gmm-easy", SnrMethod::gmm_easy},
    {"gmm-compensated", SnrMethod::gmm_compensated},
}};

enum class SnrStatus {
  ok,
  silent,     ///< only zeros, or a constant
  no_speech,  ///< any sound but speech
  too_short,  ///< under 0.25 s of sound
};

constexpr std::string_view to_string(SnrStatus status) noexcept {
  constexpr std::array<std::string_view, 4> names{"ok", "silent", "no_speech", "too_short"};
  return names[static_cast<std::size_t>(status)];
}

struct SnrMeterOptions {
  SampleRate sample_rate;
  SnrMethod method = SnrMethod::standard;
  /// Keep the list for `SnrMeter::segments`. It grows with the recording, so `push` may then allocate.
  bool keep_segments = false;
};

}  // namespace quell
