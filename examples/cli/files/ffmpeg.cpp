#include "files/ffmpeg.hpp"

#include <array>
#include <cstring>
#include <map>

namespace quell::cli::av {
namespace {

thread_local ErrorWatch* current_watch = nullptr;

template <auto Find>
const AVCodec* find_once(AVCodecID codec) {
  thread_local std::map<AVCodecID, const AVCodec*> found;
  if (!found.contains(codec)) found[codec] = Find(codec);
  return found[codec];
}

#if LIBAVCODEC_VERSION_INT >= AV_VERSION_INT(61, 13, 100)
template <class Value>
std::vector<Value> supported(const AVCodec& encoder, AVCodecConfig config) {
  const void* values = nullptr;
  int count = 0;
  avcodec_get_supported_config(nullptr, &encoder, config, 0, &values, &count);
  return {static_cast<const Value*>(values), static_cast<const Value*>(values) + count};
}
#else
template <class Value, class IsEnd>
std::vector<Value> list_until(const Value* values, IsEnd is_end) {
  std::vector<Value> list;
  for (; values != nullptr && !is_end(*values); ++values) list.push_back(*values);
  return list;
}
#endif

}  // namespace

void Free::operator()(AVIOContext* io) const {
  av_freep(static_cast<void*>(&io->buffer));
  avio_context_free(&io);
}

void Free::operator()(AVFormatContext* format) const {
  format->iformat != nullptr ? avformat_close_input(&format) : avformat_free_context(format);
}

// A damaged file that states an absurd size gets the same result, but the system is never asked for the memory.
void throw_if_out_of_memory(int result) {
  if (result == AVERROR(ENOMEM) && errno == ENOMEM) throw std::bad_alloc();
}

std::string error_text(int result) {
  throw_if_out_of_memory(result);
  std::array<char, AV_ERROR_MAX_STRING_SIZE> text{};
  av_strerror(result, text.data(), text.size());
  return text.data();
}

int check(int result, const Path& path, const char* context) {
  if (result < 0) throw FileError(path, context + error_text(result));
  return result;
}

void silence_log() {
  av_log_set_callback([](void* source, int level, const char* /*format*/, va_list /*arguments*/) {
    const bool watched = current_watch != nullptr && current_watch->demuxer_ == source;
    if (watched && level <= AV_LOG_ERROR) current_watch->saw_error_ = true;
  });
}

ErrorWatch::ErrorWatch(const AVFormatContext& demuxer) : demuxer_(&demuxer) { current_watch = this; }
ErrorWatch::~ErrorWatch() { current_watch = nullptr; }

Owned<AVIOContext> make_io(void* self, int (*read)(void*, std::uint8_t*, int), int (*write)(void*, WrittenByte*, int),
                           std::int64_t (*seek)(void*, std::int64_t, int)) {
  constexpr int buffer_size = 32768;
  auto* const buffer = static_cast<unsigned char*>(av_malloc(buffer_size));
  if (buffer == nullptr) throw std::bad_alloc();
  AVIOContext* const io = avio_alloc_context(buffer, buffer_size, write != nullptr ? 1 : 0, self, read, write, seek);
  if (io == nullptr) av_free(buffer);
  return own(io);
}

Owned<AVFormatContext> make_format_context(AVIOContext* io) {
  Owned<AVFormatContext> format = own(avformat_alloc_context());
  format->pb = io;
  format->flags |= AVFMT_FLAG_CUSTOM_IO;
  format->io_open = [](AVFormatContext*, AVIOContext**, const char*, int, AVDictionary**) { return AVERROR(EPERM); };
  return format;
}

Owned<SwrContext> make_converter(SampleShape from, SampleShape to, const Path& path) {
  SwrContext* made = nullptr;
  check(swr_alloc_set_opts2(&made, &to.layout, to.format, to.rate, &from.layout, from.format, from.rate, 0, nullptr),
        path);
  Owned<SwrContext> converter = own(made);
  check(swr_init(made), path, "cannot convert its samples: ");
  return converter;
}

AVChannelLayout unnamed_channels(int channels) {
  AVChannelLayout layout{};
  layout.order = AV_CHANNEL_ORDER_UNSPEC;
  layout.nb_channels = channels;
  return layout;
}

const AVCodec* decoder_of(AVCodecID codec) { return find_once<avcodec_find_decoder>(codec); }
const AVCodec* encoder_of(AVCodecID codec) { return find_once<avcodec_find_encoder>(codec); }

EncoderLimits limits_of(const AVCodec& encoder) {
#if LIBAVCODEC_VERSION_INT >= AV_VERSION_INT(61, 13, 100)
  return {supported<AVSampleFormat>(encoder, AV_CODEC_CONFIG_SAMPLE_FORMAT),
          supported<int>(encoder, AV_CODEC_CONFIG_SAMPLE_RATE),
          supported<AVChannelLayout>(encoder, AV_CODEC_CONFIG_CHANNEL_LAYOUT)};
#else
  return {list_until(encoder.sample_fmts, [](AVSampleFormat format) { return format == AV_SAMPLE_FMT_NONE; }),
          list_until(encoder.supported_samplerates, [](int rate) { return rate == 0; }),
          list_until(encoder.ch_layouts, [](const AVChannelLayout& layout) { return layout.nb_channels == 0; })};
#endif
}

void set_extradata(AVCodecParameters& parameters, std::span<const std::uint8_t> bytes) {
  av_free(parameters.extradata);
  parameters.extradata = static_cast<std::uint8_t*>(av_mallocz(bytes.size() + AV_INPUT_BUFFER_PADDING_SIZE));
  if (parameters.extradata == nullptr) throw std::bad_alloc();
  parameters.extradata_size = static_cast<int>(bytes.size());
  std::copy(bytes.begin(), bytes.end(), parameters.extradata);
}

// From 6.1 on it is part of the codec parameters, and is copied with them.
void copy_side_data([[maybe_unused]] const AVStream& from, [[maybe_unused]] AVStream& to) {
#if LIBAVCODEC_VERSION_INT < AV_VERSION_INT(60, 30, 100)
  for (const AVPacketSideData& data : std::span(from.side_data, static_cast<std::size_t>(from.nb_side_data))) {
    std::uint8_t* const copy = av_stream_new_side_data(&to, data.type, data.size);
    if (copy == nullptr) throw std::bad_alloc();
    std::memcpy(copy, data.data, data.size);
  }
#endif
}

bool is_pcm(AVCodecID codec) {
  return codec >= AV_CODEC_ID_PCM_S16LE && codec < AV_CODEC_ID_ADPCM_IMA_QT && av_get_exact_bits_per_sample(codec) > 0;
}

bool is_floating_point(AVCodecID codec) {
  return codec == AV_CODEC_ID_PCM_F32LE || codec == AV_CODEC_ID_PCM_F32BE || codec == AV_CODEC_ID_PCM_F64LE ||
         codec == AV_CODEC_ID_PCM_F64BE;
}

bool is_lossless(AVCodecID codec) {
  const AVCodecDescriptor* const about = avcodec_descriptor_get(codec);
  return about != nullptr && (about->props & AV_CODEC_PROP_LOSSLESS) != 0;
}

}  // namespace quell::cli::av
