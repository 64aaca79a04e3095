#pragma once

#include <exception>
#include <map>

#include "files/output_format.hpp"
#include "files/packet_writer.hpp"
#include "files/pending_file.hpp"
#include "files/tags.hpp"

namespace quell::cli {

/// A new container, with the source's tags, and with its other streams copied as the source is read.
class Muxer : public PacketWriter {
 public:
  /// Only one of a source's writers can have the other streams.
  Muxer(AudioReader& source, PendingFile& output, const Container& container, const AVCodecContext& encoder,
        bool copies_streams);
  ~Muxer() override;

  void write(AVPacket& packet) override;
  std::vector<std::string> close() override;

 private:
  void add_sound(const AVCodecContext& encoder);
  void add_streams(const Container& container, const AVCodecContext& encoder);
  bool may_pass_4_gib(const AVCodecContext& encoder) const;
  void copy(AVPacket& packet);
  int guarded(int result, const std::function<void()>& action) noexcept;
  void check(int result);
  void finish_wav();
  void name_lost_tags();

  AudioReader& source_;
  PendingFile& output_;
  Tags tags_;
  std::exception_ptr write_failure_;
  av::Owned<AVIOContext> io_;
  av::Owned<AVFormatContext> format_;
  AVStream* sound_ = nullptr;
  AVRational sample_period_;
  std::int64_t first_sample_ = 0;
  std::map<int, AVStream*> copies_;  // by the source's index
  std::vector<std::string> lost_;
  std::vector<std::string> notes_;
};

}  // namespace quell::cli
