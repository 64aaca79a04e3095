#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "files/decoder.hpp"

namespace quell::cli {

struct ReadOptions {
  RawFormat raw{};
  /// Resample to this, if it is not 0.
  int sample_rate = 0;
  /// Hold the other streams' packets for an AudioWriter, which must then be made.
  bool keep_other_streams = false;
};

/// Reads a file, or standard input for "-", to its real end. Anything short of that is an error, never a short result.
class AudioReader {
 public:
  explicit AudioReader(const Path& path, const ReadOptions& options = {});

  /// The next interleaved samples: `frames` for each channel, or fewer at the end. Valid until the next call.
  std::span<const float> read(int frames = 4096);

  const Path& path() const { return file().path(); }
  int sample_rate() const { return sample_rate_; }
  int channels() const { return source_.layout.nb_channels; }
  const AVChannelLayout& layout() const { return source_.layout; }
  double seconds_read() const { return static_cast<double>(frames_read_) / sample_rate_; }

  const InputFile& file() const { return demuxer_.file(); }
  Demuxer& demuxer() { return demuxer_; }
  const Demuxer& demuxer() const { return demuxer_; }
  const Decoder& decoder() const { return decoder_; }

 private:
  void take_from_waiting();
  void convert(const AVFrame* frame);
  float* room_for(std::int64_t frames);

  Demuxer demuxer_;
  Decoder decoder_{demuxer_};
  av::SampleShape source_{};
  int sample_rate_ = 0;
  av::Owned<SwrContext> converter_;
  std::optional<Decoder::Piece> waiting_;
  std::vector<float> samples_;
  std::size_t begin_ = 0;  // what lies between these two is decoded and not yet read
  std::size_t end_ = 0;
  std::int64_t frames_read_ = 0;
  bool ended_ = false;
};

/// Throws unless `other` has one channel or as many as `main`, and the same sample rate.
void require_compatible(const AudioReader& main, const AudioReader& other);

/// Repeats a mono block on every channel. A block that already has `channels` is copied.
std::vector<float> spread_to_channels(std::span<const float> samples, int from_channels, int channels);

}  // namespace quell::cli
