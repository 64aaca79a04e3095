#include "files/audio_writer.hpp"

#include <cmath>

#include "files/muxer.hpp"
#include "files/splice.hpp"

namespace quell::cli {
namespace {

std::int64_t count_over(std::span<const float> samples, float limit) {
  constexpr std::size_t run = 64;  // compilers vectorise a loop of fixed length even at -O2
  std::int64_t count = 0;
  for (; samples.size() >= run; samples = samples.subspan(run)) {
    int in_run = 0;
    for (std::size_t i = 0; i < run; ++i) in_run += static_cast<int>(std::abs(samples[i]) > limit);
    count += in_run;
  }
  return count + std::count_if(samples.begin(), samples.end(), [&](float sample) { return std::abs(sample) > limit; });
}

}  // namespace

AudioWriter::AudioWriter(const Path& path, AudioReader& source, const WriteOptions& options)
    : source_(source),
      output_(std::make_shared<PendingFile>(path, options.replace)),
      format_(choose_output_format(path, output_->hidden_path().empty(), source, options)),
      encoder_(path, format_, source, [this](AVPacket& packet) { packets_->write(packet); }) {
  if (output_->hidden_path().empty() && ::isatty(output_->descriptor()) != 0) {
    throw FileError(path, "is a terminal; send the audio to a file or a pipe");
  }
  const bool streams = format_.container == &raw_container() || format_.container == container_named_by("-.wav");
  if (!output_->can_seek() && !streams) throw FileError(path, "only WAV can be written to a pipe or a device");

  const bool copies_streams = source.demuxer().keeps_other_packets();
  if (Splice::is_possible(source, *output_, format_)) {
    packets_ = std::make_unique<Splice>(source, *output_);
  } else {
    packets_ = std::make_unique<Muxer>(source, *output_, *format_.container, encoder_.codec(), copies_streams);
  }
  if (source.demuxer().keeps_other_packets()) source.demuxer().pass_other_packets_to({});
}

bool AudioWriter::has_headroom() const {
  const AVSampleFormat stored = av_get_packed_sample_fmt(format_.samples.format);
  return stored == AV_SAMPLE_FMT_FLT || stored == AV_SAMPLE_FMT_DBL;
}

void AudioWriter::write(std::span<const float> samples) {
  if (!av::is_floating_point(format_.encoder->id)) count_clipped(samples);  // lossy sound clips when it is played
  encoder_.write(samples);
}

void AudioWriter::count_clipped(std::span<const float> samples) {
  constexpr float full_scale = 1 + 0x1p-16F;  // a sample that was at it may come back a rounding error higher
  constexpr float far_over = 4;
  const std::int64_t clipped = count_over(samples, full_scale);
  clipped_ += clipped;
  if (clipped > 0 && count_over(samples, far_over) > 0) {
    throw FileError(output_->path(),
                    "the audio is far over full scale and would be clipped; write a floating-point .wav");
  }
}

std::vector<std::string> AudioWriter::close() {
  const bool ragged = source_.decoder().ragged_end();
  if (ragged && source_.file().is(output_->path())) {
    throw source_.decoder().error_here("is not replaced, since it ends in damage", "write to another name");
  }
  encoder_.finish();
  std::vector<std::string> notes = packets_->close();
  for (std::string& change : changes_of_format()) notes.push_back(std::move(change));
  if (clipped_ > 0) notes.push_back(std::to_string(clipped_) + " samples clipped");
  if (ragged) notes.emplace_back("the input's last bytes could not be decoded");
  if (!output_->keeps_owner()) notes.emplace_back("its owner or group could not be kept");
  return notes;
}

std::vector<std::string> AudioWriter::changes_of_format() const {
  const AVCodecID own = source_.decoder().codec().codec_id;
  const AVCodecID written = format_.encoder->id;
  std::vector<std::string> changes;
  if (format_.samples.rate != source_.sample_rate()) {
    changes.push_back("resampled to " + std::to_string(format_.samples.rate) + " Hz");
  }
  if (format_.samples.layout.nb_channels != source_.channels()) changes.emplace_back("silent channels added");
  if (av::is_lossless(written) && format_.bits < bits_of(source_)) {
    changes.push_back("rounded to " + std::to_string(format_.bits) + " bits");
  }
  const bool same_name = lowercase_extension(output_->path()) == lowercase_extension(source_.path());
  if (same_name && written != own && !av::is_pcm(own)) {
    changes.push_back(std::string(avcodec_get_name(own)) + " written as " + avcodec_get_name(written));
  }
  return changes;
}

}  // namespace quell::cli
