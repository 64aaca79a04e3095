#include <fstream>
#include <iostream>
#include <quell/snr_meter.hpp>

#include "commands/commands.hpp"
#include "files/audio_format.hpp"
#include "files/file_list.hpp"
#include "files/pending_file.hpp"
#include "jobs.hpp"
#include "plots/snr_plots.hpp"
#include "progress.hpp"

namespace quell::cli {
namespace {

/// A meter for each channel, which starts afresh after every window.
class WindowedMeters {
 public:
  WindowedMeters(const AudioReader& input, int channels, SnrMethod method, std::optional<double> window_s)
      : sample_rate_(input.sample_rate()),
        stride_(input.channels()),
        window_frames_(window_s ? std::llround(*window_s * sample_rate_) : SF_COUNT_MAX) {
    for (int c = 0; c < channels; ++c) meters_.emplace_back(SnrMeterOptions{input.sample_rate(), method});
  }

  void push(std::span<const float> samples) {
    while (!samples.empty()) {
      const sf_count_t frames = std::min<sf_count_t>(std::ssize(samples) / stride_, window_frames_ - (end_ - start_));
      const auto block = samples.first(static_cast<std::size_t>(frames * stride_));
      for (std::size_t c = 0; c < meters_.size(); ++c) meters_[c].push(block.subspan(c), stride_);
      samples = samples.subspan(block.size());
      end_ += frames;
      if (end_ - start_ == window_frames_) close_window();
    }
  }

  std::vector<WindowEstimate> finish() {
    if (end_ > start_ || estimates_.empty()) close_window();
    return std::move(estimates_);
  }

  const SnrMeter<float>& first_meter() const { return meters_.front(); }

 private:
  void close_window() {
    int channel = 0;
    for (SnrMeter<float>& meter : meters_) {
      estimates_.push_back({channel++, static_cast<double>(start_) / sample_rate_,
                            static_cast<double>(end_) / sample_rate_, meter.estimate()});
      meter.reset();
    }
    start_ = end_;
  }

  double sample_rate_;
  int stride_;
  sf_count_t window_frames_;
  sf_count_t start_ = 0;
  sf_count_t end_ = 0;
  std::vector<SnrMeter<float>> meters_;
  std::vector<WindowEstimate> estimates_;
};

struct Measurement {
  std::string file;
  std::vector<WindowEstimate> estimates{};
  std::string error{};
  std::string svg{};
};

Measurement measure(const Path& path, const SnrArguments& arguments, bool plotted, Progress& progress) {
  Progress::File file_progress(progress);
  Measurement result{.file = path.string()};
  try {
    AudioReader input(path);
    std::vector<WindowedMeters> meters;
    meters.emplace_back(input, input.channels(), arguments.method, arguments.window_s);
    if (plotted) {
      meters.emplace_back(input, 1, SnrMethod::gmm_easy, std::nullopt);
      meters.emplace_back(input, input.channels(), arguments.method, arguments.window_s.value_or(2));
    }
    for (auto block = input.read(); !block.empty(); block = input.read()) {
      for (WindowedMeters& meter : meters) meter.push(block);
      file_progress.reach(input.share_read());
    }
    result.estimates = meters[0].finish();
    if (plotted) result.svg = recording_plot(result.file, *meters[1].first_meter().levels(), meters[2].finish());
  } catch (const FileError& error) {
    result.error = error.cause();
  }
  return result;
}

std::vector<Path> files_to_measure(const SnrArguments& arguments) {
  std::vector<Path> named = arguments.inputs;
  if (named.empty() && arguments.list.empty() && ::isatty(STDIN_FILENO) != 0) {
    throw UsageError("name files or folders, or pipe in a list of them; see quell snr --help");
  }
  if (named.empty() || !arguments.list.empty()) {
    const bool piped = arguments.list.empty() || is_standard_stream(arguments.list);
    std::ifstream file(piped ? Path() : arguments.list);
    if (!piped && !file) throw system_error(arguments.list);
    const std::vector<Path> listed = read_file_list(piped ? std::cin : file, piped ? "standard input" : arguments.list);
    named.insert(named.end(), listed.begin(), listed.end());
  }
  std::vector<Path> files;
  for (const Path& path : named) {
    const std::vector<Path> found = is_folder(path) ? audio_files_in(path) : std::vector{path};
    files.insert(files.end(), found.begin(), found.end());
  }
  if (files.empty()) throw std::runtime_error("found no audio files to measure");
  return files;
}

void add_rows(Report& report, const Measurement& measurement, bool timeline) {
  const auto add = [&](Cell channel, Cell start_s, Cell end_s, std::string_view status, const SnrEstimate& estimate) {
    std::vector<Cell> row{measurement.file, std::move(channel)};
    if (timeline) row.insert(row.end(), {std::move(start_s), std::move(end_s)});
    row.insert(row.end(),
               {std::string(status), cell_of(estimate.snr_db), cell_of(estimate.active_snr_db),
                cell_of(estimate.segmental_snr_db), cell_of(estimate.noise_dbfs), cell_of(estimate.speech_fraction),
                measurement.error.empty() ? Cell() : Cell(measurement.error)});
    report.add(row);
  };
  if (!measurement.error.empty()) add({}, {}, {}, "unreadable", {});
  for (const WindowEstimate& window : measurement.estimates) {
    add(window.channel, window.start_s, window.end_s, to_string(window.estimate.status), window.estimate);
  }
}

}  // namespace

int run_snr(const SnrArguments& arguments) {
  const std::vector<Path> files = files_to_measure(arguments);
  std::optional<PendingFile> plot;
  if (!arguments.plot.empty()) plot.emplace(arguments.plot, arguments.force);

  std::vector<std::string> columns{"file",       "channel",         "status",
                                   "snr_db",     "active_snr_db",   "segmental_snr_db",
                                   "noise_dbfs", "speech_fraction", "error"};
  if (arguments.window_s) columns.insert(columns.begin() + 2, {"start_s", "end_s"});
  Report report(std::cout, arguments.format, columns);
  // Rows that appear on the terminal are progress enough.
  Progress progress(files.size(), arguments.quiet || ::isatty(STDOUT_FILENO) != 0);

  std::size_t failed = 0;
  std::string last_failure;
  std::string svg;
  SnrDistribution distribution;
  run_in_order(
      files.size(), arguments.jobs,
      [&](std::size_t i) { return measure(files[i], arguments, plot && files.size() == 1, progress); },
      [&](const Measurement& measurement) {
        add_rows(report, measurement, arguments.window_s.has_value());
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
  if (failed == 1) progress.say(last_failure);
  if (failed > 1)
    progress.say(std::to_string(failed) + " of " + std::to_string(files.size()) + " files were unreadable");
  return failed > 0 ? exit_failure : exit_ok;
}

}  // namespace quell::cli
