#include <iostream>

#include "commands/snr_file.hpp"
#include "files/file_list.hpp"
#include "files/pending_file.hpp"
#include "jobs.hpp"

namespace quell::cli {
namespace {

FolderContents files_to_measure(const SnrArguments& arguments) {
  std::vector<Path> named = arguments.inputs;
  if (named.empty() && arguments.list.empty() && ::isatty(STDIN_FILENO) != 0) {
    throw UsageError("name files or folders, or pipe in a list of them; see quell snr --help");
  }
  if (named.empty() || !arguments.list.empty()) {
    const std::vector<Path> listed = read_file_list(arguments.list.empty() ? "-" : arguments.list);
    named.insert(named.end(), listed.begin(), listed.end());
  }
  FolderContents all;
  for (const Path& path : named) {
    const FolderContents found = is_folder(path) ? contents_of(path) : FolderContents{{path}};
    all.recordings.insert(all.recordings.end(), found.recordings.begin(), found.recordings.end());
    all.others += found.others;
  }
  if (all.recordings.empty()) throw std::runtime_error("found no audio files to measure");
  return all;
}

std::vector<std::string> columns_for(const SnrArguments& arguments) {
  if (arguments.segments) return {"file", "channel", "start_s", "end_s", "status", "error"};
  std::vector<std::string> columns{"file",          "channel",
                                   "status",        "snr_db",
                                   "active_snr_db", "segmental_snr_db",
                                   "noise_dbfs",    "speech_fraction",
                                   "error",         "speech_band_snr_db",
                                   "duration_s",    "sample_rate",
                                   "peak_dbfs",     "clipped_fraction",
                                   "bandwidth_hz"};
  if (arguments.window_s) columns.insert(columns.begin() + 2, {"start_s", "end_s"});
  return columns;
}

Row measures_of(const WindowEstimate& window) {
  const SnrEstimate& estimate = window.estimate;
  return {{"start_s", window.start_s},
          {"end_s", window.end_s},
          {"snr_db", cell_of(estimate.snr_db)},
          {"active_snr_db", cell_of(estimate.active_snr_db)},
          {"segmental_snr_db", cell_of(estimate.segmental_snr_db)},
          {"noise_dbfs", cell_of(estimate.noise_dbfs)},
          {"speech_fraction", cell_of(estimate.speech_fraction)},
          {"speech_band_snr_db", cell_of(estimate.speech_band_snr_db)},
          {"duration_s", estimate.duration_s},
          {"sample_rate", static_cast<int>(estimate.sample_rate)},
          {"peak_dbfs", estimate.peak_dbfs},
          {"clipped_fraction", SmallNumber{estimate.clipped_fraction}},
          {"bandwidth_hz", static_cast<int>(estimate.bandwidth_hz)}};
}

/// A channel with no speech still gets a row, whose status says why it has no times.
std::vector<Row> segments_of(const WindowEstimate& window) {
  std::vector<Row> rows;
  for (const SpeechSegment& segment : window.segments)
    rows.push_back({{"start_s", segment.start_s}, {"end_s", segment.end_s}});
  if (rows.empty()) rows.emplace_back();
  return rows;
}

void add_rows(Report& report, const Measurement& measurement, bool segments) {
  if (!measurement.error.empty())
    report.add({{"file", measurement.file}, {"status", "unreadable"}, {"error", measurement.error}});
  for (const WindowEstimate& window : measurement.estimates) {
    for (Row& row : segments ? segments_of(window) : std::vector{measures_of(window)}) {
      row.insert({{"file", measurement.file},
                  {"channel", window.channel},
                  {"status", std::string(to_string(window.estimate.status))}});
      report.add(row);
    }
  }
}

void require_not_an_input(const Path& plot, const std::vector<Path>& inputs, const Path& list) {
  const auto is_plot = [&](const Path& file) {
    return same_file(is_standard_stream(file) ? "/dev/stdin" : file, plot);
  };
  if (std::filesystem::is_regular_file(plot) && (is_plot(list) || std::any_of(inputs.begin(), inputs.end(), is_plot))) {
    throw FileError(plot, "is an input, so the plot cannot go there");
  }
}

}  // namespace

int run_snr(const SnrArguments& arguments) {
  const FolderContents found = files_to_measure(arguments);
  const std::vector<Path>& files = found.recordings;
  std::optional<PendingFile> plot;
  require_not_an_input(arguments.plot, files, arguments.list);
  if (!arguments.plot.empty()) plot.emplace(arguments.plot, arguments.force);

  Report report(std::cout, arguments.format, columns_for(arguments));
  // Rows that appear on the terminal are progress enough.
  Progress progress(files.size(), arguments.quiet || ::isatty(STDOUT_FILENO) != 0);

  std::size_t failed = 0;
  std::string last_failure;
  std::string svg;
  SnrDistribution distribution;
  run_in_order(
      files.size(), arguments.jobs,
      [&](std::size_t i) {
        Progress::File file_progress(progress);
        return measure_file(files[i], arguments, plot && files.size() == 1, file_progress);
      },
      [&](const Measurement& measurement) {
        add_rows(report, measurement, arguments.segments);
        for (const WindowEstimate& window : measurement.estimates) distribution.add(window.estimate);
        svg = measurement.svg;
        if (measurement.error.empty()) return;
        ++failed;
        last_failure = measurement.file + ": " + measurement.error;
      });
  report.finish();

  if (plot && failed < files.size()) {
    plot->write(files.size() == 1 ? svg : distribution.svg());
    plot->commit();
  }
  if (found.others > 0 && !arguments.quiet) progress.say(other_files(found.others));
  if (failed == 1) progress.say(last_failure);
  if (failed > 1)
    progress.say(std::to_string(failed) + " of " + std::to_string(files.size()) + " files were unreadable");
  return failed > 0 ? exit_failure : exit_ok;
}

}  // namespace quell::cli
