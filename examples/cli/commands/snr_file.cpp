#include "commands/snr_file.hpp"

#include <cmath>
#include <limits>

#include "files/audio_reader.hpp"
#include "plots/level_trace.hpp"

namespace quell::cli {
namespace {

/// A meter for each channel, which starts afresh after every window.
class WindowedMeters {
 public:
  WindowedMeters(const AudioReader& input, int channels, SnrMethod method, std::optional<double> window_s,
                 bool keep_segments = false)
      : sample_rate_(input.sample_rate()),
        stride_(input.channels()),
        window_frames_(window_s ? std::llround(*window_s * sample_rate_) : std::numeric_limits<std::int64_t>::max()) {
    for (int c = 0; c < channels; ++c)
      meters_.push_back(runtime::make_meter(input.sample_rate(), method, keep_segments));
  }

  void push(std::span<const float> samples) {
    while (!samples.empty()) {
      const std::int64_t frames =
          std::min<std::int64_t>(std::ssize(samples) / stride_, window_frames_ - (end_ - start_));
      const auto block = samples.first(static_cast<std::size_t>(frames * stride_));
      for (std::size_t c = 0; c < meters_.size(); ++c) meters_[c]->push(block.subspan(c), stride_);
      samples = samples.subspan(block.size());
      end_ += frames;
      if (end_ - start_ == window_frames_) close_window();
    }
  }

  std::vector<WindowEstimate> finish() {
    if (end_ > start_ || estimates_.empty()) close_window();
    return std::move(estimates_);
  }

  const runtime::Meter& first_meter() const { return *meters_.front(); }

 private:
  void close_window() {
    int channel = 0;
    for (const auto& meter : meters_) {
      estimates_.push_back({channel++, static_cast<double>(start_) / sample_rate_,
                            static_cast<double>(end_) / sample_rate_, meter->estimate(), meter->segments()});
      meter->reset();
    }
    start_ = end_;
  }

  double sample_rate_;
  int stride_;
  std::int64_t window_frames_;
  std::int64_t start_ = 0;
  std::int64_t end_ = 0;
  std::vector<std::unique_ptr<runtime::Meter>> meters_;
  std::vector<WindowEstimate> estimates_;
};

/// Gathers what one recording's plot shows.
class RecordingPlot {
 public:
  RecordingPlot(const AudioReader& input, const SnrArguments& arguments)
      : title_(input.path().string()),
        shows_mixture_(arguments.method != SnrMethod::standard),
        trace_(input.sample_rate(), input.channels()),
        whole_(input, 1, arguments.method, std::nullopt, true),
        timeline_(input, input.channels(), arguments.method, arguments.window_s.value_or(2)) {}

  void push(std::span<const float> samples) {
    trace_.push(samples);
    whole_.push(samples);
    timeline_.push(samples);
  }

  std::string svg() {
    if (shows_mixture_) return mixture_plot(title_, whole_.first_meter().levels(), timeline_.finish());
    return speech_plot(title_, trace_.points(), whole_.finish().front(), timeline_.finish());
  }

 private:
  std::string title_;
  bool shows_mixture_;
  LevelTrace trace_;
  WindowedMeters whole_;
  WindowedMeters timeline_;
};

}  // namespace

Measurement measure_file(const Path& path, const SnrArguments& arguments, bool plotted, Progress::File& progress) {
  Measurement result{.file = path.string()};
  try {
    AudioReader input(path);
    WindowedMeters meters(input, input.channels(), arguments.method, arguments.window_s, arguments.segments);
    std::optional<RecordingPlot> plot;
    if (plotted) plot.emplace(input, arguments);
    const int block_frames = 16384 / input.channels();
    for (auto block = input.read(block_frames); !block.empty(); block = input.read(block_frames)) {
      meters.push(block);
      if (plot) plot->push(block);
      progress.reach(input.file().share_read());
    }
    result.estimates = meters.finish();
    if (plot) result.svg = plot->svg();
  } catch (const FileError& error) {
    result.error = error.cause();
  }
  return result;
}

}  // namespace quell::cli
