#include "commands/denoise_file.hpp"

#include <cmath>

#include "files/audio_writer.hpp"
#include "files/provenance.hpp"
#include "files/signals.hpp"
#include "plots/spectrogram.hpp"
#include "runtime/runtime.hpp"

namespace quell::cli {
namespace {

/// More would tell the trackers nothing new.
constexpr double longest_noise_s = 30;

void require_second_pass(const AudioReader& input, const std::string& who) {
  if (!input.file().can_reopen()) throw FileError(input.path(), who + " reads the input twice, so it must be a file");
}

void teach_noise(runtime::Recording& recording, const DenoiseSettings& settings, const AudioReader& input) {
  const bool from_input = settings.noise.empty();
  if (from_input) require_second_pass(input, "--noise-range");
  AudioReader reader(from_input ? input.path() : settings.noise,
                     {.raw = from_input ? settings.raw : RawFormat{}, .sample_rate = input.sample_rate()});
  require_compatible(input, reader);

  const TimeRange range = settings.noise_range.value_or(TimeRange{0, longest_noise_s});
  const auto read_until = [&](double time_s) {
    const double frames = std::round((time_s - reader.seconds_read()) * reader.sample_rate());
    return frames > 0 ? reader.read(static_cast<int>(std::min(frames, 4096.0))) : std::span<const float>();
  };
  while (!read_until(range.start_s).empty()) continue;
  const double end_s = std::min(range.end_s, range.start_s + longest_noise_s);
  std::int64_t frames = 0;
  bool has_sound = false;
  for (auto block = read_until(end_s); !block.empty(); block = read_until(end_s)) {
    frames += std::ssize(block) / reader.channels();
    has_sound = has_sound || std::any_of(block.begin(), block.end(), [](float sample) { return sample != 0; });
    recording.learn_noise(spread_to_channels(block, reader.channels(), input.channels()));
  }
  if (frames < reader.sample_rate() / 10 || !has_sound) {
    throw FileError(reader.path(), "the noise sample holds under 0.1 s of sound");
  }
}

void make_first_pass(runtime::Recording& recording, const Path& input, const RawFormat& raw) {
  AudioReader reader(input, {.raw = raw});
  for (auto block = reader.read(); !block.empty(); block = reader.read()) recording.first_pass(block);
}

/// The output, and the optional residual and plot.
class DenoiseOutputs {
 public:
  DenoiseOutputs(const DenoisePaths& paths, const WriteOptions& options, AudioReader& input)
      : output_(paths.output, input, options) {
    if (!paths.residual.empty()) residual_.emplace(paths.residual, input, options);
    if (paths.plot.empty()) return;
    plot_file_ = std::make_shared<PendingFile>(paths.plot, options.replace);
    plot_.emplace(input.path().filename().string(), input.sample_rate(), input.channels());
  }

  void write(std::span<const float> input, std::span<const float> output) {
    output_.write(output);
    if (plot_) plot_->push(input, output);
    if (!residual_) return;
    removed_.resize(input.size());
    std::transform(input.begin(), input.end(), output.begin(), removed_.begin(), std::minus());
    residual_->write(removed_);
  }

  DenoisedFile close(const std::string& recipe) {
    DenoisedFile result{.notes = output_.close()};
    if (plot_) {
      plot_file_->write(plot_->svg());
      result.outputs.push_back(plot_file_);
    }
    if (residual_) {
      residual_->close();
      result.outputs.push_back(residual_->file());
    }
    record_recipe(*output_.file(), recipe);
    result.outputs.push_back(output_.file());
    return result;
  }

 private:
  AudioWriter output_;
  std::optional<AudioWriter> residual_;
  std::shared_ptr<PendingFile> plot_file_;
  std::optional<BeforeAndAfter> plot_;
  std::vector<float> removed_;
};

}  // namespace

std::string recipe_of(const DenoisePaths& paths, const DenoiseSettings& settings) {
  const DenoiserOptions& options = settings.options;
  const TimeRange range = settings.noise_range.value_or(TimeRange{0, 0});
  const auto numbers = [](auto... values) { return ((' ' + std::to_string(values)) + ...); };
  return QUELL_VERSION " " + version_of(paths.input) + ' ' +
         (settings.noise.empty() ? "" : version_of(settings.noise)) +
         numbers(static_cast<int>(options.method), options.max_attenuation_db.value_or(-1), options.low_latency,
                 options.link_channels, options.causal, range.start_s, range.end_s, settings.kilobits_per_second,
                 paths.residual.empty(), paths.plot.empty(), settings.raw.sample_rate, settings.raw.channels) +
         settings.raw.encoding;
}

DenoisedFile denoise_file(const DenoisePaths& paths, const DenoiseSettings& settings, Progress::File& progress) {
  const std::string recipe = recipe_of(paths, settings);  // first, so that an input that changes meanwhile is stale
  AudioReader input(paths.input, {.raw = settings.raw, .keep_other_streams = true});
  const InputFile& file = input.file();
  DenoiserOptions options = settings.options;
  options.sample_rate = input.sample_rate();
  options.channels = input.channels();
  if (options.method == Method::wmm_batch) require_second_pass(input, "wmm-batch");
  // Raw samples on a pipe are taken to be live, and live audio cannot wait for a look ahead.
  if (settings.raw.sample_rate > 0 && !file.can_reopen()) options.causal = true;

  DenoiseOutputs outputs(paths, {.replace = settings.force, .bit_rate = 1000 * settings.kilobits_per_second}, input);
  if (file.is_pipe() && settings.keeps_interrupted) let_interrupt_end_input();
  const auto recording =
      runtime::make_recording(options, [&](auto before, auto after) { outputs.write(before, after); });
  if (!settings.noise.empty() || settings.noise_range) teach_noise(*recording, settings, input);
  if (recording->wants_first_pass() && file.can_reopen()) make_first_pass(*recording, paths.input, settings.raw);

  const int block_frames = options.causal && file.is_pipe() ? input.sample_rate() / 200 : 32768 / input.channels();
  for (auto block = input.read(block_frames); !block.empty(); block = input.read(block_frames)) {
    recording->push(block);
    progress.reach(file.share_read());
  }
  recording->finish();
  DenoisedFile result = outputs.close(recipe);
  result.seconds = input.seconds_read();
  return result;
}

}  // namespace quell::cli
