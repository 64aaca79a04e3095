#pragma once

#include <optional>

#include "quell/options.hpp"

namespace quell {

/// Digital silence counts in no power. Powers are over the whole band, less DC.
struct SnrEstimate {
  SnrStatus status = SnrStatus::too_short;

  // These have a value with the status `ok`; `noise_dbfs` and `speech_fraction` also with `no_speech`.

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
  /// `snr_db` from 100 Hz to 8 kHz, so that rumble does not fail a good take. The GMM methods do not give it.
  std::optional<double> speech_band_snr_db{};

  // These need no speech, and are given for every status.

  double duration_s = 0;
  double sample_rate = 0;
  /// Of the largest sample, and -200 for digital silence.
  double peak_dbfs = -200;
  /// The share of samples within 1 % of full scale, or beyond it.
  double clipped_fraction = 0;
  /// Where the mean spectrum ends: about 4000 for telephone audio at any rate. It is 0 with under 32 ms of sound.
  double bandwidth_hz = 0;
};

/// A stretch of speech, in seconds from the recording's first sample.
struct SpeechSegment {
  double start_s;
  double end_s;
};

}  // namespace quell
