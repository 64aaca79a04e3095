#include "files/demuxer.hpp"

#include <limits>
#include <map>

namespace quell::cli {
namespace {

constexpr std::int64_t everything = std::numeric_limits<std::int64_t>::max();

/// FFmpeg refuses most big-endian WAVs, and version 5.1 takes the samples of the others for little-endian.
RawFormat format_of_big_endian_wav(const InputFile& file, const riff::Preamble& wav, const riff::Chunk* format_chunk) {
  enum Tag { integers = 1, floats = 3, a_law = 6, mu_law = 7, extensible = 0xfffe };
  std::string fields = format_chunk != nullptr ? file.bytes_at(format_chunk->begin, format_chunk->size) : "";
  fields.resize(28);
  const auto field = [&](std::size_t at, std::size_t size) {
    return static_cast<int>(wav.number(fields.substr(at, size)));
  };
  // Writers disagree on which byte of an extensible header holds the tag.
  const int tag = field(0, 2) == extensible ? field(24, 1) + field(25, 1) + field(27, 1) : field(0, 2);
  const std::string bits = std::to_string((field(14, 2) + 7) / 8 * 8);
  const std::map<int, std::string> encodings{{integers, bits == "8" ? "u8" : "s" + bits + "be"},
                                             {floats, "f" + bits + "be"},
                                             {a_law, "alaw"},
                                             {mu_law, "mulaw"}};
  if (!encodings.contains(tag)) throw FileError(file.path(), "is a big-endian WAV that is compressed or damaged");
  return {field(4, 4), field(2, 2), encodings.at(tag)};
}

bool comes_in_blocks(AVCodecID codec) {
  return av::is_pcm(codec) || codec == AV_CODEC_ID_ADPCM_IMA_WAV || codec == AV_CODEC_ID_ADPCM_MS ||
         codec == AV_CODEC_ID_GSM_MS;
}

}  // namespace

Demuxer::Demuxer(const Path& path, const RawFormat& raw, const std::string& extension) : file_(path) {
  if (raw.sample_rate > 0) {
    open_raw(raw);
    samples_.emplace(file_, sound_->codecpar->block_align);
    return;
  }
  preamble_ = riff::Preamble(file_.look_at(0, riff::Preamble::size));
  riff::give_streamed_file_a_length(file_, preamble_);
  if (preamble_.is_wav()) wav_chunks_ = riff::chunks_of(file_, preamble_);
  if (const riff::Chunk* const data = riff::find(wav_chunks_, "data")) {
    open_wav(*data);
    return;
  }
  open(probe(extension.empty() ? lowercase_extension(path) : extension));
  find_sound();
}

bool Demuxer::is(std::initializer_list<const char*> demuxers) const {
  return std::find(demuxers.begin(), demuxers.end(), std::string_view(container_->demuxer)) != demuxers.end();
}

const AVInputFormat& Demuxer::probe(const std::string& extension) {
  const AVInputFormat* demuxer = nullptr;
  const int score = av_probe_input_buffer2(file_.io(), &demuxer, ("input" + extension).c_str(), nullptr, 0, 0);
  file_.check();
  if (score < 0 && score != AVERROR_INVALIDDATA) av::check(score, file_.path());
  if (score < 0) throw FileError(file_.path(), "its format is not recognised as audio or video");
  container_ = container_read_by(*demuxer);
  if (container_ == nullptr) {
    throw FileError(file_.path(), std::string("is no recording that quell reads: its format is ") + demuxer->name);
  }
  return *demuxer;
}

void Demuxer::open(const AVInputFormat& demuxer, AVDictionary** options) {
  AVFormatContext* format = av::make_format_context(file_.io()).release();
  const int result = avformat_open_input(&format, "", &demuxer, options);  // which frees it on failure
  format_.reset(format);
  file_.check();
  av::check(result, file_.path(),
            file_.is_pipe() ? "its header is damaged, or cannot be read from a pipe: "
                            : "its header is damaged, or is not that of a recording: ");
}

void Demuxer::open_raw(const RawFormat& raw) {
  const AVInputFormat* const demuxer = av_find_input_format(raw.encoding.c_str());
  if (demuxer == nullptr) throw FileError(file_.path(), "cannot decode samples of the kind " + raw.encoding);
  av::Options options;
  options.set("sample_rate", std::to_string(raw.sample_rate));
  options.set("ch_layout", std::to_string(raw.channels) + "C");
  file_.hide(0, everything);  // lest samples be taken for a tag
  open(*demuxer, options.get());
  sound_ = format_->streams[0];
}

void Demuxer::open_wav(const riff::Chunk& data) {
  container_ = container_named_by("-.wav");
  if (preamble_.is_big_endian()) {
    open_raw(format_of_big_endian_wav(file_, preamble_, riff::find(wav_chunks_, "fmt ")));
  } else {
    // The demuxer would search the first 64 kB of samples for a disguised codec, and keep live sound waiting for them.
    const bool chunks_follow = &data != &wav_chunks_.back();  // or else it would take any further samples for chunks
    file_.hide(data.begin, chunks_follow ? data.begin + data.size : everything);
    file_.io()->direct = file_.is_pipe() ? 0 : 1;  // so that it seeks past them, and does not read its way there
    static const AVInputFormat& demuxer = *av_find_input_format("wav");
    open(demuxer);
    file_.hide(0, 0);
    file_.io()->eof_reached = file_.io()->direct = 0;
  }
  AVCodecParameters& codec = *format_->streams[0]->codecpar;
  if (codec.codec_id == AV_CODEC_ID_PCM_F24LE) {
    throw FileError(file_.path(), "holds 24 bits in 4 bytes, which programs fill in different ways");
  }
  if (av::is_pcm(codec.codec_id)) {
    codec.block_align = av_get_bits_per_sample(codec.codec_id) / 8 * codec.ch_layout.nb_channels;
  }
  const bool is_plain = comes_in_blocks(codec.codec_id) && codec.block_align > 0;
  const bool has_pictures_to_measure = format_->nb_streams > 1 && !file_.is_pipe();
  if (!is_plain || has_pictures_to_measure) find_sound();
  if (!is_plain) return;
  sound_ = format_->streams[0];
  first_packet_at_ = data.begin;
  file_.seek(data.begin);
  samples_.emplace(file_, codec.block_align, data.size == riff::no_size ? std::nullopt : std::optional(data.size),
                   preamble_);
}

void Demuxer::find_sound() {
  const av::ErrorWatch watch(*format_);
  const int result = avformat_find_stream_info(format_.get(), nullptr);
  file_.check();
  av::throw_if_out_of_memory(result);
  damaged_ = watch.saw_error();
  // What a player would choose: the default track, or else the first.
  for (AVStream* const stream : av::streams_of(*format_)) {
    if (stream->codecpar->codec_type != AVMEDIA_TYPE_AUDIO) continue;
    const auto is_default = [](const AVStream* s) { return (s->disposition & AV_DISPOSITION_DEFAULT) != 0; };
    if (sound_ == nullptr || (is_default(stream) && !is_default(sound_))) sound_ = stream;
  }
  if (sound_ == nullptr) throw FileError(file_.path(), "has no sound");
}

std::optional<double> Demuxer::promised_seconds() const {
  const bool stated = sound_->duration > 0 && format_->duration_estimation_method != AVFMT_DURATION_FROM_BITRATE;
  if (!stated || !is({"flac", "mp3", "ogg", "mov", "wv", "ape", "tta"})) return {};
  return static_cast<double>(sound_->duration) * av_q2d(sound_->time_base);
}

bool Demuxer::read(AVPacket& packet, int frames) {
  av_packet_unref(&packet);
  if (samples_) {
    const AVCodecParameters& codec = *sound_->codecpar;
    const bool pcm = av::is_pcm(codec.codec_id);
    samples_->read(packet, pcm ? frames : 1);
    if (pcm || codec.codec_id == AV_CODEC_ID_GSM_MS) packet.size -= packet.size % codec.block_align;
    return packet.size > 0;
  }
  for (;; av_packet_unref(&packet)) {
    int result = 0;
    {
      const av::ErrorWatch watch(*format_);
      result = av_read_frame(format_.get(), &packet);
      damaged_ = damaged_ || watch.saw_error();
    }
    file_.check();
    if (result == AVERROR_EOF) return false;
    if (result == AVERROR(EAGAIN)) continue;
    av::throw_if_out_of_memory(result);
    if (result < 0) throw Damage(result == AVERROR_PATCHWELCOME ? "its rate, channels or codec change" : "is damaged");
    last_packet_end_ = avio_tell(file_.io());
    if (packet.stream_index != sound_->index) {
      if (keeps_packets_) kept_packets_.push_back(av::own(av_packet_clone(&packet)));
      if (on_other_packet_) on_other_packet_(packet);
    } else if (packet.size > 0) {
      if (!first_packet_at_ && packet.pos >= 0) first_packet_at_ = packet.pos;
      return true;
    }
  }
}

void Demuxer::pass_other_packets_to(PacketHandler handler) {
  keeps_packets_ = false;
  on_other_packet_ = std::move(handler);
  for (const auto& packet : std::exchange(kept_packets_, {})) {
    if (on_other_packet_) on_other_packet_(*packet);
  }
}

std::int64_t measure_bit_rate(const Path& path) {
  constexpr double enough_s = 300;
  Demuxer demuxer(path);
  const av::Owned<AVPacket> packet = av::own(av_packet_alloc());
  double bits = 0;
  double seconds = 0;
  try {
    while (seconds < enough_s && demuxer.read(*packet, 1)) {
      bits += 8.0 * packet->size;
      seconds += static_cast<double>(packet->duration) * av_q2d(demuxer.sound().time_base);
    }
  } catch (const Demuxer::Damage&) {
    return 0;  // decoding will come to it, and say where it is
  }
  return seconds > 0 ? static_cast<std::int64_t>(bits / seconds) : 0;
}

}  // namespace quell::cli
