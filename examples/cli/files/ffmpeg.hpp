#pragma once

// FFmpeg's C objects with owners, its errors as exceptions, and what differs between version 5.1 and the newest.

extern "C" {
#include <libavcodec/avcodec.h>
#include <libavformat/avformat.h>
#include <libswresample/swresample.h>
}

#include <memory>
#include <new>
#include <span>
#include <string>
#include <vector>

#include "failure.hpp"

namespace quell::cli::av {

struct Free {
  void operator()(AVPacket* packet) const { av_packet_free(&packet); }
  void operator()(AVFrame* frame) const { av_frame_free(&frame); }
  void operator()(AVCodecContext* codec) const { avcodec_free_context(&codec); }
  void operator()(AVCodecParameters* parameters) const { avcodec_parameters_free(&parameters); }
  void operator()(SwrContext* converter) const { swr_free(&converter); }
  void operator()(AVIOContext* io) const;
  void operator()(AVFormatContext* format) const;
};

template <class Object>
using Owned = std::unique_ptr<Object, Free>;

/// Takes what an allocating call returned.
template <class Object>
Owned<Object> own(Object* object) {
  if (object == nullptr) throw std::bad_alloc();
  return Owned<Object>(object);
}

/// Options for a call that takes some and leaves the rest.
class Options {
 public:
  Options() = default;
  Options(const Options&) = delete;
  Options& operator=(const Options&) = delete;
  ~Options() { av_dict_free(&dictionary_); }

  void set(const char* name, const std::string& value) { av_dict_set(&dictionary_, name, value.c_str(), 0); }
  AVDictionary** get() { return &dictionary_; }

 private:
  AVDictionary* dictionary_ = nullptr;
};

void throw_if_out_of_memory(int result);
/// FFmpeg's words for a negative result, unless memory ran out.
std::string error_text(int result);
/// Returns a result that is not negative, and throws for any other, with `context` before the cause.
int check(int result, const Path& path, const char* context = "");

/// Keeps FFmpeg's log off the terminal. Call it once, before any other thread starts.
void silence_log();

/// Notices when a demuxer logs an error on this thread. For damage that it skips, it gives no other sign.
class ErrorWatch {
 public:
  explicit ErrorWatch(const AVFormatContext& demuxer);
  ErrorWatch(const ErrorWatch&) = delete;
  ErrorWatch& operator=(const ErrorWatch&) = delete;
  ~ErrorWatch();

  bool saw_error() const { return saw_error_; }

 private:
  friend void silence_log();

  const void* demuxer_;
  bool saw_error_ = false;
};

#if LIBAVFORMAT_VERSION_MAJOR >= 61
using WrittenByte = const std::uint8_t;
#else
using WrittenByte = std::uint8_t;
#endif

/// A buffered stream over callbacks: one of `read` and `write`, and `seek` unless it is a pipe.
Owned<AVIOContext> make_io(void* self, int (*read)(void*, std::uint8_t*, int), int (*write)(void*, WrittenByte*, int),
                           std::int64_t (*seek)(void*, std::int64_t, int));

/// A context that works on `io` and can open no other file or address.
Owned<AVFormatContext> make_format_context(AVIOContext* io);

/// How samples lie in memory.
struct SampleShape {
  AVChannelLayout layout;
  AVSampleFormat format;
  int rate;
};

Owned<SwrContext> make_converter(SampleShape from, SampleShape to, const Path& path);

/// Channels that stand for no speaker in particular.
AVChannelLayout unnamed_channels(int channels);

/// Null if there is none. FFmpeg's search takes as long as decoding a short file, so each thread remembers the answers.
const AVCodec* decoder_of(AVCodecID codec);
const AVCodec* encoder_of(AVCodecID codec);

/// What an encoder takes. An empty list means anything.
struct EncoderLimits {
  std::vector<AVSampleFormat> formats;
  std::vector<int> rates;
  std::vector<AVChannelLayout> layouts;
};

EncoderLimits limits_of(const AVCodec& encoder);

void set_extradata(AVCodecParameters& parameters, std::span<const std::uint8_t> bytes);

/// Copies what a stream says about its packets as a whole, such as a video's rotation.
void copy_side_data(const AVStream& from, AVStream& to);

inline std::span<AVStream* const> streams_of(const AVFormatContext& format) {
  return {format.streams, format.nb_streams};
}

inline bool is_picture(const AVStream& stream) { return (stream.disposition & AV_DISPOSITION_ATTACHED_PIC) != 0; }

/// Whether each sample takes whole bytes of its own.
bool is_pcm(AVCodecID codec);
bool is_floating_point(AVCodecID codec);
bool is_lossless(AVCodecID codec);

}  // namespace quell::cli::av
