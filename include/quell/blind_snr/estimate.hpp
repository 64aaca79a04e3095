#pragma once

#include <optional>

#include "quell/options.hpp"

namespace quell {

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
