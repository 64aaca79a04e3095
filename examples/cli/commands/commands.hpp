#pragma once

// Each command takes its parsed arguments and returns the exit status.

#include <optional>
#include <quell/options.hpp>
#include <string>
#include <vector>

#include "failure.hpp"
#include "files/raw_format.hpp"
#include "report.hpp"

namespace quell::cli {

struct TimeRange {
  double start_s;
  double end_s;
};

/// What holds for every file.
struct DenoiseSettings {
  /// Each file supplies its own rate and channels.
  DenoiserOptions options{.sample_rate = 0};
  Path noise;
  std::optional<TimeRange> noise_range;
  RawFormat raw;
  int kilobits_per_second = 0;
  bool force = false;
  /// Whether Ctrl-C only ends a piped input, so that what came in is kept.
  bool keeps_interrupted = false;
};

struct DenoiseArguments {
  std::vector<Path> inputs;
  Path list;
  Path output;
  Path residual;
  Path plot;
  /// Of the outputs in a folder, with its dot. If empty, each keeps its input's.
  std::string extension;
  DenoiseSettings settings;
  int jobs = 1;
  bool quiet = false;
};

struct SnrArguments {
  std::vector<Path> inputs;
  Path list;
  Path plot;
  SnrMethod method = SnrMethod::standard;
  ReportFormat format = ReportFormat::table;
  std::optional<double> window_s;
  bool segments = false;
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
