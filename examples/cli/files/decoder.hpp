#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "files/demuxer.hpp"

namespace quell::cli {

/// Decodes a demuxer's sound, and answers for its being whole: where time would be lost, it throws.
///
/// Bytes that cannot be decoded are damage if sound follows them, or should. At the very end they are most often a tag,
/// or the last frame of a recorder that was stopped, so the sound before them stands and `ragged_end` says so.
class Decoder {
 public:
  explicit Decoder(Demuxer& demuxer);

  /// Samples as the codec gives them, with the silence that the timestamps put before them.
  struct Piece {
    const AVFrame* frame;
    double silence_s;
  };

  /// Valid until the next call; none at the end. For plain samples, `frames` is how many to wait for.
  std::optional<Piece> next(int frames);

  const AVCodecContext& codec() const { return *codec_; }
  /// The time of the first sample, on the clock that the other streams share.
  double start_s() const { return start_s_; }
  bool ragged_end() const { return damaged_; }

  FileError error_here(const std::string& what, const std::string& cause = {}) const;

 private:
  void open(const AVCodecParameters& parameters);
  void reopen_for_new_vorbis_headers();
  FileError undecodable_error() const;
  bool receive_frame(int frames);
  double silence_before(const AVFrame& frame);
  void check_end();

  Demuxer& demuxer_;
  av::Owned<AVCodecContext> codec_;
  av::Owned<AVPacket> packet_ = av::own(av_packet_alloc());
  av::Owned<AVFrame> frame_ = av::own(av_frame_alloc());
  double start_s_ = 0;
  double decoded_s_ = 0;
  std::optional<double> expected_s_;  // the timestamp that the next frame should have
  bool damaged_ = false;
};

}  // namespace quell::cli
