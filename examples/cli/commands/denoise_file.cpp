#include "commands/denoise_file.hpp"

#include <quell/recording.hpp>

#include "files/audio_writer.hpp"
#include "plots/spectrogram.hpp"

namespace quell::cli {
namespace {

/// More would tell the trackers nothing new.
constexpr double longest_noise_s = 30;

void require_second_pass(const AudioReader& input, const std::string& who) {
  if (!input.can_reopen()) throw FileError(input.path(), who + " reads the input twice, so it must be a file");
}

std::vector<float> read_noise(const DenoiseArguments& arguments, const AudioReader& input) {
  if (arguments.noise.empty() && !arguments.noise_range) return {};
  const bool from_input = arguments.noise.empty();
  if (from_input) require_second_pass(input, "--noise-range");
  AudioReader reader(from_input ? input.path() : arguments.noise, from_input ? arguments.raw : RawFormat{});
  require_compatible(input, reader);

  const TimeRange range = arguments.noise_range.value_or(TimeRange{0, longest_noise_s});
  const auto read_until = [&](double time_s) {
    const double frames = std::round((time_s - reader.seconds_read()) * reader.sample_rate());
    return frames > 0 ? reader.read(static_cast<sf_count_t>(std::min(frames, 4096.0))) : std::span<const float>();
  };
  while (!read_until(range.start_s).empty()) continue;
  std::vector<float> noise;
  const double end_s = std::min(range.end_s, range.start_s + longest_noise_s);
  for (auto block = read_until(end_s); !block.empty(); block = read_until(end_s)) {
    noise.insert(noise.end(), block.begin(), block.end());
  }
  const auto sound = std::count_if(noise.begin(), noise.end(), [](float sample) { return sample != 0; });
  if (std::ssize(noise) < reader.sample_rate() / 10 * reader.channels() || sound == 0) {
    throw FileError(reader.path(), "the noise sample holds under 0.1 s of sound");
  }
  return spread_to_channels(noise, reader.channels(), input.channels());
}

Denoiser<float> make_denoiser(const DenoiseArguments& arguments, const DenoiserOptions& options,
                              const AudioReader& input) {
  if (options.method == Method::wmm_batch) require_second_pass(input, "wmm-batch");
  if (options.causal || !fits_a_model(options.method) || !input.can_reopen()) return Denoiser<float>(options);
  RecordingFit<float> fit(options);
  AudioReader first_pass(input.path(), arguments.raw);
  for (auto block = first_pass.read(); !block.empty(); block = first_pass.read()) fit.push(block);
  return {options, fit};
}

/// The output, and the optional residual and plot.
class DenoiseOutputs {
 public:
  DenoiseOutputs(const DenoiseArguments& arguments, const AudioReader& input)
      : output_(arguments.output, input, arguments.force) {
    if (!arguments.residual.empty()) residual_.emplace(arguments.residual, input, arguments.force);
    if (arguments.plot.empty()) return;
    plot_file_.emplace(arguments.plot, arguments.force);
    plot_.emplace(input.path().filename().string(), input.sample_rate(), input.channels());
  }

  void write(std::span<const float> input, std::span<const float> output) {
    output_.write(output);
    if (plot_) plot_->push(input, output);
    if (!residual_) return;
    removed_.assign(input.begin(), input.end());
    removed_.resize(input.size() + max_lanes);
    detail::screen_samples(removed_.data(), std::ssize(input));
    for (std::size_t i = 0; i < input.size(); ++i) removed_[i] -= output[i];
    residual_->write(std::span(removed_).first(input.size()));
  }

  void commit() {
    output_.close();
    if (residual_) residual_->close();
    if (plot_) plot_file_->write(plot_->svg());
    if (plot_) plot_file_->commit();
    if (residual_) residual_->commit();
    output_.commit();  // last, because a resumed batch takes it as the sign that this file is done
  }

 private:
  AudioWriter output_;
  std::optional<AudioWriter> residual_;
  std::optional<PendingFile> plot_file_;
  std::optional<BeforeAndAfter> plot_;
  std::vector<float> removed_;
};

}  // namespace

double denoise_file(const DenoiseArguments& arguments, Progress::File& progress) {
  AudioReader input(arguments.input, arguments.raw);
  DenoiserOptions options = arguments.options;
  options.sample_rate = input.sample_rate();
  options.channels = input.channels();
  // Raw samples on a pipe are taken to be live, and live audio cannot wait for a look ahead.
  if (arguments.raw.sample_rate > 0 && !input.can_reopen()) options.causal = true;
  const bool live = options.causal && input.info().seekable == 0;

  DenoiseOutputs outputs(arguments, input);
  RecordingDenoiser<float> recording(options, make_denoiser(arguments, options, input),
                                     [&](auto before, auto after) { outputs.write(before, after); });
  recording.learn_noise(read_noise(arguments, input));
  const sf_count_t block_frames = live ? input.sample_rate() / 200 : 32768 / input.channels();
  for (auto block = input.read(block_frames); !block.empty(); block = input.read(block_frames)) {
    recording.push(block);
    progress.reach(input.share_read());
  }
  recording.finish();
  outputs.commit();
  return input.seconds_read();
}

}  // namespace quell::cli
