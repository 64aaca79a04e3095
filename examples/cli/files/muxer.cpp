#include "files/muxer.hpp"

#include <cmath>
#include <set>

namespace quell::cli {
namespace {

bool is_chapter_track(const AVStream& stream, const AVFormatContext& format) {
  return stream.codecpar->codec_tag == MKTAG('t', 'e', 'x', 't') && format.nb_chapters > 0 &&
         stream.codecpar->codec_type == AVMEDIA_TYPE_DATA;
}

/// MP4's muxer makes these anew, from the chapters and from the video's tags.
bool is_derived(const AVStream& stream, const AVFormatContext& format) {
  return is_chapter_track(stream, format) || stream.codecpar->codec_tag == MKTAG('t', 'm', 'c', 'd');
}

bool can_hold(const AVOutputFormat& muxer, const Container& container, const AVStream& stream, const Demuxer& source) {
  const AVCodecParameters& codec = *stream.codecpar;
  const bool same_kind = &container == container_named_by(source.file().path()) && source.is({container.demuxer});
  if (codec.codec_type == AVMEDIA_TYPE_ATTACHMENT) return std::string_view(muxer.name) == "matroska";
  if (codec.codec_type == AVMEDIA_TYPE_DATA) return same_kind && codec.codec_tag == MKTAG('g', 'p', 'm', 'd');
  if (codec.codec_id == AV_CODEC_ID_NONE) return false;
  return same_kind ||
         (container.holds_video && avformat_query_codec(&muxer, codec.codec_id, FF_COMPLIANCE_NORMAL) == 1);
}

std::string describe(const AVStream& stream) {
  const char* const type = av_get_media_type_string(stream.codecpar->codec_type);
  return std::string("the ") + (type != nullptr ? type : "unknown") + " stream " + std::to_string(stream.index);
}

/// Those that FFmpeg makes no tags of, and that are more than padding or a summary of the samples.
void name_unread_chunks(const Demuxer& wav, std::vector<std::string>& names) {
  const std::set<std::string> accounted_for{"fmt ", "data", "ds64", "fact", "JUNK", "junk", "PAD ",
                                            "FLLR", "PEAK", "LIST", "bext", "cue ", "id3 ", "ID3 "};
  for (const riff::Chunk& chunk : wav.wav_chunks()) {
    if (!accounted_for.contains(chunk.name)) names.push_back("the chunk " + chunk.name);
  }
}

}  // namespace

Muxer::Muxer(AudioReader& source, PendingFile& output, const Container& container, const AVCodecContext& encoder,
             bool copies_streams)
    : source_(source), output_(output), tags_(source.demuxer()), sample_period_(encoder.time_base) {
  const auto on_write = [](void* self, av::WrittenByte* bytes, int count) {
    Muxer& muxer = *static_cast<Muxer*>(self);
    return muxer.guarded(
        count, [&] { muxer.output_.write({reinterpret_cast<const char*>(bytes), static_cast<std::size_t>(count)}); });
  };
  const auto on_seek = [](void* self, std::int64_t offset, int whence) -> std::int64_t {
    Muxer& muxer = *static_cast<Muxer*>(self);
    return whence == AVSEEK_SIZE ? muxer.output_.size() : muxer.guarded(0, [&] { muxer.output_.seek(offset); });
  };
  io_ = av::make_io(this, nullptr, on_write, output.can_seek() ? +on_seek : nullptr);
  format_ = av::make_format_context(io_.get());
  format_->oformat = container.muxer != nullptr ? av_guess_format(container.muxer, nullptr, nullptr) : nullptr;
  if (format_->oformat == nullptr) throw cannot_write(output.path());
  format_->flags |= AVFMT_FLAG_BITEXACT;                        // equal runs give equal files
  format_->strict_std_compliance = FF_COMPLIANCE_EXPERIMENTAL;  // what came from such a file may go back into one

  if (copies_streams) add_streams(container, encoder);
  if (sound_ == nullptr) add_sound(encoder);
  // Other streams keep their timestamps, so the sound must keep its own.
  if (!copies_.empty()) first_sample_ = std::llround(source.decoder().start_s() * encoder.sample_rate);

  av::Options options;
  const auto pictures = tags_.give_to(*format_, options);
  if (lowercase_extension(output.path()) == ".rf64") {
    options.set("rf64", "always");
  } else if (output.can_seek() && may_pass_4_gib(encoder)) {
    options.set("rf64", "auto");
  }
  // Ogg files can be joined only if their serial numbers differ.
  options.set("serial_offset", std::to_string(std::hash<std::string>{}(source.path().filename()) % (1U << 30)));
  check(avformat_write_header(format_.get(), options.get()));
  for (const auto& picture : pictures) check(av_write_frame(format_.get(), picture.get()));
  if (!copies_.empty()) source.demuxer().pass_other_packets_to([this](AVPacket& packet) { copy(packet); });
}

Muxer::~Muxer() {
  if (!copies_.empty()) source_.demuxer().pass_other_packets_to({});
}

// An exception must not pass through C, so it waits for `check`.
int Muxer::guarded(int result, const std::function<void()>& action) noexcept {
  try {
    action();
    return result;
  } catch (...) {
    write_failure_ = std::current_exception();
    return AVERROR(EIO);
  }
}

void Muxer::check(int result) {
  if (write_failure_) std::rethrow_exception(write_failure_);
  av::check(result, output_.path(), "this format cannot hold the input's streams: ");
}

void Muxer::add_streams(const Container& container, const AVCodecContext& encoder) {
  const Demuxer& demuxer = source_.demuxer();
  for (const AVStream* const stream : av::streams_of(demuxer.format())) {
    if (stream == &demuxer.sound()) {
      add_sound(encoder);
    } else if (av::is_picture(*stream) || is_derived(*stream, demuxer.format())) {
      continue;
    } else if (can_hold(*format_->oformat, container, *stream, demuxer)) {
      copies_[stream->index] = &add_copy_of(*stream, *format_);
      if (stream->codecpar->codec_type == AVMEDIA_TYPE_AUDIO)
        notes_.push_back(describe(*stream) + " is copied as it was");
    } else {
      lost_.push_back(describe(*stream));
    }
  }
}

void Muxer::add_sound(const AVCodecContext& encoder) {
  sound_ = avformat_new_stream(format_.get(), nullptr);
  if (sound_ == nullptr || avcodec_parameters_from_context(sound_->codecpar, &encoder) < 0) throw std::bad_alloc();
  sound_->time_base = encoder.time_base;
  const Demuxer& demuxer = source_.demuxer();
  sound_->disposition = demuxer.sound().disposition;
  if (demuxer.is({"ogg"})) return;  // whose stream holds the file's tags
  for (const char* const key : {"language", "title"}) {
    const AVDictionaryEntry* const entry = av_dict_get(demuxer.sound().metadata, key, nullptr, 0);
    if (entry != nullptr && std::string_view(entry->value) != "und")
      av_dict_set(&sound_->metadata, key, entry->value, 0);
  }
}

/// If so a WAV leaves room to become RF64. Otherwise it gets the 44-byte header that the simplest readers expect.
bool Muxer::may_pass_4_gib(const AVCodecContext& encoder) const {
  constexpr double safe_size = 2e9;
  const auto file_size = static_cast<double>(source_.file().size());
  const double second_size =
      encoder.sample_rate * encoder.ch_layout.nb_channels * av_get_bits_per_sample(encoder.codec_id) / 8.0;
  const bool known = source_.demuxer().has_plain_samples() || source_.demuxer().format().duration > 0;
  const double seconds = static_cast<double>(source_.demuxer().format().duration) / AV_TIME_BASE;
  return !known || file_size == 0 || std::max(10 * file_size, seconds * second_size) > safe_size;
}

void Muxer::write(AVPacket& packet) {
  packet.pts += first_sample_;
  packet.dts += first_sample_;
  packet.stream_index = sound_->index;
  av_packet_rescale_ts(&packet, sample_period_, sound_->time_base);
  check(copies_.empty() ? av_write_frame(format_.get(), &packet) : av_interleaved_write_frame(format_.get(), &packet));
  if (output_.hidden_path().empty()) avio_flush(io_.get());  // someone may be listening
  check(0);
}

void Muxer::copy(AVPacket& packet) {
  const auto found = copies_.find(packet.stream_index);
  if (found == copies_.end()) return;
  av_packet_rescale_ts(&packet, source_.demuxer().format().streams[packet.stream_index]->time_base,
                       found->second->time_base);
  packet.stream_index = found->second->index;
  packet.pos = -1;
  check(av_interleaved_write_frame(format_.get(), &packet));
}

std::vector<std::string> Muxer::close() {
  check(av_write_trailer(format_.get()));
  const std::string_view name = format_->oformat->name;
  if (name == "aiff" && output_.size() > riff::no_size)
    throw FileError(output_.path(), "this format ends at 4 GiB; write .wav or .flac");
  if (!output_.hidden_path().empty()) {
    if (name == "wav") finish_wav();
    name_lost_tags();
  }
  name_unread_chunks(source_.demuxer(), lost_);
  if (!lost_.empty()) notes_.push_back("not kept: " + joined(lost_, ", "));
  return notes_;
}

// Above 48 kHz FFmpeg marks even 16-bit stereo as extensible, which Python's wave module and others refuse.
void Muxer::finish_wav() {
  const AVCodecParameters& codec = *sound_->codecpar;
  const bool needs_plain_tag =
      codec.codec_id == AV_CODEC_ID_PCM_S16LE && codec.ch_layout.nb_channels <= 2 && codec.sample_rate > 48000;
  if (!needs_plain_tag && output_.size() <= riff::no_size) return;
  InputFile written(output_.hidden_path());
  const riff::Preamble preamble(written.bytes_at(0, riff::Preamble::size));
  if (output_.size() > riff::no_size && !preamble.is_rf64())
    throw FileError(output_.path(), "is over 4 GiB; name it .rf64");
  for (const riff::Chunk& chunk : riff::chunks_of(written, preamble)) {
    if (chunk.name != "fmt " || !needs_plain_tag) continue;
    output_.seek(chunk.begin);
    output_.write({"\1\0", 2});
  }
}

// No muxer says what it left out, so the file is read back.
void Muxer::name_lost_tags() {
  if (tags_.empty() || source_.seconds_read() == 0) return;
  const Demuxer written(output_.hidden_path(), {}, lowercase_extension(output_.path()));
  const std::vector<std::string> missing = tags_.missing_from(Tags(written));
  lost_.insert(lost_.end(), missing.begin(), missing.end());
}

}  // namespace quell::cli
