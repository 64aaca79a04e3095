#include <cmath>
#include <functional>
#include <iostream>

#include "commands/commands.hpp"
#include "files/audio_writer.hpp"

namespace quell::cli {
namespace {

using BlockPair = std::function<void(std::span<const float> speech, std::span<const float> noise)>;

/// One pass over the speech, with the noise repeated to its length.
void for_each_block(AudioReader& speech, const MixArguments& arguments, const BlockPair& visit) {
  std::optional<AudioReader> noise(std::in_place, arguments.noise);
  require_compatible(speech, *noise);
  for (const AudioReader* const reader : {&speech, &*noise}) {
    if (!reader->file().can_reopen())
      throw FileError(reader->path(), "mix reads it more than once, so it must be a file");
  }
  for (auto block = speech.read(); !block.empty(); block = speech.read()) {
    while (!block.empty()) {
      const auto part = spread_to_channels(noise->read(static_cast<int>(block.size()) / speech.channels()),
                                           noise->channels(), speech.channels());
      if (part.empty() && noise->seconds_read() == 0) throw FileError(arguments.noise, "is empty");
      if (part.empty()) noise.emplace(arguments.noise);
      visit(block.first(part.size()), part);
      block = block.subspan(part.size());
    }
  }
}

void for_each_block(const MixArguments& arguments, const BlockPair& visit) {
  AudioReader speech(arguments.speech);
  for_each_block(speech, arguments, visit);
}

/// The mean square, less DC.
class Power {
 public:
  void add(std::span<const float> samples) {
    for (const double sample : samples) {
      sum_ += sample;
      squares_ += sample * sample;
    }
    count_ += static_cast<double>(samples.size());
  }

  double of(const Path& path) const {
    const double power = squares_ / count_ - (sum_ / count_) * (sum_ / count_);
    if (!std::isfinite(squares_)) throw FileError(path, "holds samples that are not finite");
    if (!(power > 1e-12 * squares_ / count_)) throw FileError(path, "is silent, so no SNR can be set");
    return power;
  }

 private:
  double count_ = 0;
  double sum_ = 0;
  double squares_ = 0;
};

}  // namespace

int run_mix(const MixArguments& arguments) {
  Power speech_power;
  Power noise_power;
  for_each_block(arguments, [&](auto speech, auto noise) {
    speech_power.add(speech);
    noise_power.add(noise);
  });
  const double wanted_noise = speech_power.of(arguments.speech) / std::pow(10, arguments.snr_db / 10);
  const auto noise_gain = static_cast<float>(std::sqrt(wanted_noise / noise_power.of(arguments.noise)));

  std::vector<float> mixed;
  const auto mix = [&](std::span<const float> speech, std::span<const float> noise) -> const std::vector<float>& {
    mixed.resize(speech.size());
    for (std::size_t i = 0; i < mixed.size(); ++i) mixed[i] = speech[i] + noise_gain * noise[i];
    return mixed;
  };
  bool clips = false;
  for_each_block(arguments, [&](auto speech, auto noise) {
    for (const float sample : mix(speech, noise)) clips = clips || std::abs(sample) > 1;
  });

  // Scaling the mixture down would be simpler, but the speech file would then no longer be its reference.
  AudioReader source(arguments.speech, {.keep_other_streams = true});
  AudioWriter output(arguments.output, source, {.replace = arguments.force, .needs_headroom = clips});
  if (clips && !output.has_headroom()) {
    throw FileError(arguments.output, "the mixture would clip; write a .wav, which can hold floating point");
  }
  for_each_block(source, arguments, [&](auto speech, auto noise) { output.write(mix(speech, noise)); });
  const std::vector<std::string> notes = output.close();
  output.file()->commit();
  if (!notes.empty())
    std::cerr << "quell: " << printable(arguments.output.string() + ": " + joined(notes, "; ")) << '\n';
  return exit_ok;
}

}  // namespace quell::cli
