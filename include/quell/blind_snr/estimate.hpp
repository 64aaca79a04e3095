#pragma once

#include <array>
#include <cstddef>
#include <optional>
#include <string_view>
#include <utility>

namespace quell {

enum class SnrMethod { standard, gmm_easy, gmm_compensated };

inline constexpr std::array<std::pair<std::string_view, SnrMethod>, 3> snr_method_names{{
    {"default", SnrMethod::standard},
    {"gmm-easy", SnrMethod::gmm_easy},
    {"gmm-compensated", SnrMethod::gmm_compensated},
}};

enum class SnrStatus {
  ok,
  silent,     ///< only zeros, or a constant
  no_speech,  ///< only steady noise
  too_short,  ///< under a second of sound
};

constexpr std::string_view to_string(SnrStatus status) noexcept {
  constexpr std::array<std::string_view, 4> names{"ok", "silent", "no_speech", "too_short"};
  return names[static_cast<std::size_t>(status)];
}

/// With the status `ok` every measure has a value; with `no_speech`, the last two; otherwise none. Digital silence
/// counts in no measure. Powers are over the whole band, less DC.
struct SnrEstimate {
  SnrStatus status = SnrStatus::too_short;
  /// Speech power over noise power, both averaged over the whole recording.
  std::optional<double> snr_db{};
  /// The same with the speech power averaged over the time that speech is active, so that pauses do not lower it.
  std::optional<double> active_snr_db{};
  /// The mean, over the frames that hold speech, of each frame's SNR in dB.
  std::optional<double> segmental_snr_db{};
  /// The noise's mean square in dB: 0 for a full-scale square wave.
  std::optional<double> noise_dbfs{};
  /// The share of time in which speech is active.
  std::optional<double> speech_fraction{};
};

}  // namespace quell
