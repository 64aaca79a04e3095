#include "files/splice.hpp"

namespace quell::cli {

bool Splice::is_possible(const AudioReader& source, const PendingFile& output, const OutputFormat& format) {
  const Demuxer& demuxer = source.demuxer();
  const AVCodecParameters& codec = *demuxer.sound().codecpar;
  const std::optional<std::int64_t> samples_at = demuxer.first_packet_at();
  const bool alike = demuxer.is({format.container->demuxer}) && format.encoder->id == codec.codec_id;
  if (!alike || !av::is_pcm(codec.codec_id) || !samples_at || source.file().is_pipe() || !output.can_seek())
    return false;

  const std::int64_t room = source.file().size() - *samples_at;
  if (demuxer.is({"wav"})) {
    if (!demuxer.has_plain_samples()) return false;
    const riff::Chunk& last = demuxer.wav_chunks().back();
    if (demuxer.wav().is_rf64()) return std::abs(last.begin + last.size - source.file().size()) <= 1;
    return source.file().size() < riff::no_size && lowercase_extension(output.path()) != ".rf64";
  }
  const int frame_size = av_get_bits_per_sample(codec.codec_id) / 8 * source.channels();
  const bool is_guess = demuxer.format().duration_estimation_method == AVFMT_DURATION_FROM_BITRATE;
  const std::int64_t stated_frames = demuxer.is({"caf"}) ? demuxer.sound().nb_frames
                                     : is_guess          ? 0
                                                         : demuxer.sound().duration;
  const bool states_its_length =
      stated_frames > 0 && stated_frames <= room / frame_size && !source.file().has_overlay();
  return demuxer.is({"nistsphere"}) || (demuxer.is({"w64", "aiff", "au", "caf"}) && states_its_length);
}

Splice::Splice(const AudioReader& source, PendingFile& output)
    : source_(source.demuxer()), output_(output), samples_at_(source_.first_packet_at().value_or(0)) {
  copy(0, samples_at_);
}

void Splice::write(AVPacket& packet) {
  output_.write({reinterpret_cast<const char*>(packet.data), static_cast<std::size_t>(packet.size)});
}

std::vector<std::string> Splice::close() {
  const std::int64_t data_size = output_.size() - samples_at_;
  const bool is_riff = source_.is({"wav"}) && !source_.wav().is_rf64();
  if (is_riff &&
      std::abs(riff::find(source_.wav_chunks(), "data")->size - data_size) >= source_.sound().codecpar->block_align) {
    correct_wav_sizes(data_size);
  } else {
    copy(output_.size(), source_.file().size());
  }
  return {};
}

void Splice::copy(std::int64_t begin, std::int64_t end) {
  constexpr std::int64_t block_size = 1 << 16;
  for (; begin < end; begin += block_size)
    output_.write(source_.file().bytes_at(begin, std::min(block_size, end - begin)));
}

// The samples ran to the end of the file, so there is nothing after them to copy.
void Splice::correct_wav_sizes(std::int64_t data_size) {
  if (data_size % 2 != 0) output_.write(std::string(1, '\0'));
  output_.seek(4);
  output_.write(source_.wav().bytes_of(output_.size() - riff::chunk_header_size));
  output_.seek(samples_at_ - 4);
  output_.write(source_.wav().bytes_of(data_size));
}

}  // namespace quell::cli
