#pragma once

// Each command takes its parsed arguments and returns the exit status.

#include <optional>
#include <quell/blind_snr/estimate.hpp>
#include <quell/methods/layout.hpp>
#include <vector>

#include "files/audio_reader.hpp"
#include "report.hpp"

namespace quell::cli {

struct TimeRange {
  double start_s;
  double end_s;
};

struct DenoiseArguments {
  Path input;
  Path output;
  Path noise;
  Path residual;
  Path plot;
  /// Each file supplies its own rate and channels.
  DenoiserOptions options{.sample_rate = 0};
  std::optional<TimeRange> noise_range;
  RawFormat raw;
  int jobs = 1;
  bool force = false;
  bool quiet = false;
};

struct SnrArguments {
  std::vector<Path> inputs;
  Path list;
  Path plot;
  SnrMethod method = SnrMethod::standard;
  ReportFormat format = ReportFormat::table;
  std::optional<double> window_s;
  int jobs = 1;
  bool force = false;
  bool quiet = false;
};

struct MixArguments {
  Path speech;
  Path noise;
  Path output;
  double snr_db = 0;
  bool force = false;
};

struct ScoreArguments {
  Path clean;
  Path processed;
  ReportFormat format = ReportFormat::table;
};

int run_denoise(const DenoiseArguments& arguments);
int run_snr(const SnrArguments& arguments);
int run_mix(const MixArguments& arguments);
int run_score(const ScoreArguments& arguments);

}  // namespace quell::cli
