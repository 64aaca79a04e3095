#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "files/audio_reader.hpp"
#include "files/pending_file.hpp"

namespace quell::cli {

/// Writes audio like that of `source`, with its tags, in the format that the path's extension names. Standard output
/// gets WAV, or raw samples if the source is raw. Nothing appears under the path before `commit`.
class AudioWriter {
 public:
  /// With `needs_headroom`, samples are stored as floating point where the format allows.
  AudioWriter(const Path& path, const AudioReader& source, bool replace, bool needs_headroom = false);

  /// Interleaved samples. Integer formats round and saturate.
  void write(std::span<const float> samples);
  /// Whether samples beyond full scale survive.
  bool has_headroom() const { return bits_ == 0; }
  /// Finishes the file. It is separate from `commit`, so that several outputs can all be whole before any is named.
  void close();
  void commit() { output_.commit(); }

 private:
  void write_stream_header();
  void copy_tags(SNDFILE* from);
  sf_count_t write_integers(std::span<const float> samples);
  void check() const;
  static SF_VIRTUAL_IO callbacks();

  PendingFile output_;
  SF_INFO info_{};
  int bits_ = 0;
  bool seeks_ = false;
  sf_count_t position_ = 0;
  sf_count_t length_ = 0;
  int write_error_ = 0;
  std::vector<std::int16_t> shorts_;
  std::vector<std::int32_t> integers_;
  SoundFile file_;
};

}  // namespace quell::cli
