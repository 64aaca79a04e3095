#pragma once

#include <cstdint>
#include <functional>
#include <span>

#include "files/output_format.hpp"

namespace quell::cli {

/// Turns interleaved floats like a source's into packets of an OutputFormat. Their timestamps count samples from 0.
class Encoder {
 public:
  using PacketHandler = std::function<void(AVPacket&)>;

  /// `path` is for messages.
  Encoder(Path path, const OutputFormat& format, const AudioReader& source, PacketHandler on_packet);

  const AVCodecContext& codec() const { return *codec_; }
  void write(std::span<const float> samples);
  void finish();

 private:
  int open(const OutputFormat& format, bool by_quality);
  void keep_in_place(const OutputFormat& format);
  bool fill_frame(const float* samples, int frames);
  void send_frame();
  void send(const AVFrame* frame);

  Path path_;
  int source_channels_;
  int bits_;
  PacketHandler on_packet_;
  av::Owned<AVCodecContext> codec_;
  av::Owned<SwrContext> converter_;
  av::Owned<AVFrame> frame_ = av::own(av_frame_alloc());
  av::Owned<AVPacket> packet_ = av::own(av_packet_alloc());
  int capacity_ = 0;
  int filled_ = 0;
  std::int64_t sent_ = 0;
};

}  // namespace quell::cli
