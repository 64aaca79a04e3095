#pragma once

#include <functional>
#include <optional>
#include <utility>
#include <vector>

#include "files/containers.hpp"
#include "files/raw_format.hpp"
#include "files/sample_run.hpp"

namespace quell::cli {

/// Opens a container, chooses its sound, and gives that stream's packets.
class Demuxer {
 public:
  using PacketHandler = std::function<void(AVPacket&)>;
  /// The demuxer cannot go on. Whoever counts the samples can say where.
  struct Damage : std::runtime_error {
    using std::runtime_error::runtime_error;
  };

  /// The contents decide the format. `extension` is a hint for those with no header; it defaults to the path's.
  explicit Demuxer(const Path& path, const RawFormat& raw = {}, const std::string& extension = {});

  const InputFile& file() const { return file_; }
  const AVFormatContext& format() const { return *format_; }
  const AVStream& sound() const { return *sound_; }
  const Container& container() const { return *container_; }
  bool is(std::initializer_list<const char*> demuxers) const;
  /// These have a meaning only for WAV.
  const riff::Preamble& wav() const { return preamble_; }
  const std::vector<riff::Chunk>& wav_chunks() const { return wav_chunks_; }

  /// Whether the header alone says what the samples are, so that nothing need be decoded to learn it.
  bool has_plain_samples() const { return samples_.has_value(); }
  /// Where the sound's first packet lies in the file, once that is known.
  std::optional<std::int64_t> first_packet_at() const { return first_packet_at_; }
  /// The sound's length by the header, in formats that are damaged if they fall short of it.
  std::optional<double> promised_seconds() const;

  /// False at the end. Plain samples come in packets of `frames`.
  bool read(AVPacket& packet, int frames);
  /// Whether the demuxer has skipped damage since the last call.
  bool take_damage() { return std::exchange(damaged_, false); }
  std::int64_t bytes_after_last_packet() const { return avio_tell(file_.io()) - last_packet_end_; }

  /// Hands over the other streams' packets as they go by, beginning with those that `keep_other_packets` held back.
  void pass_other_packets_to(PacketHandler handler);
  void keep_other_packets() { keeps_packets_ = true; }
  bool keeps_other_packets() const { return keeps_packets_; }

 private:
  const AVInputFormat& probe(const std::string& extension);
  void open(const AVInputFormat& demuxer, AVDictionary** options = nullptr);
  void open_raw(const RawFormat& raw);
  void open_wav(const riff::Chunk& data);
  void find_sound();

  InputFile file_;
  av::Owned<AVFormatContext> format_;
  const Container* container_ = &raw_container();
  AVStream* sound_ = nullptr;
  riff::Preamble preamble_;
  std::vector<riff::Chunk> wav_chunks_;
  std::optional<SampleRun> samples_;
  std::optional<std::int64_t> first_packet_at_;
  std::int64_t last_packet_end_ = 0;
  bool damaged_ = false;
  bool keeps_packets_ = false;
  PacketHandler on_other_packet_;
  std::vector<av::Owned<AVPacket>> kept_packets_;
};

/// The mean over the first minutes of a compressed file's sound, in bit/s. Many formats do not state theirs.
std::int64_t measure_bit_rate(const Path& path);

}  // namespace quell::cli
