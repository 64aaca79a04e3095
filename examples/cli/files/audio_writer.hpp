#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "files/encoder.hpp"
#include "files/packet_writer.hpp"
#include "files/pending_file.hpp"

namespace quell::cli {

/// Writes audio like that of `source`, with its tags, in the format that the path's extension names. Standard output
/// gets WAV, or raw samples if the source is raw. Nothing appears under the path before `file()->commit()`.
class AudioWriter {
 public:
  /// All of `source` must be read between this and `close`. If it keeps its other streams, its first writer gets them.
  AudioWriter(const Path& path, AudioReader& source, const WriteOptions& options);

  /// Interleaved samples. Integer formats round and saturate.
  void write(std::span<const float> samples);
  /// Whether samples beyond full scale survive.
  bool has_headroom() const;
  /// Finishes the file, and returns a phrase for each way in which it falls short of its source. It is separate from
  /// committing, so that several outputs can all be whole before any is named.
  std::vector<std::string> close();

  const std::shared_ptr<PendingFile>& file() const { return output_; }

 private:
  void count_clipped(std::span<const float> samples);
  std::vector<std::string> changes_of_format() const;

  const AudioReader& source_;
  std::shared_ptr<PendingFile> output_;
  OutputFormat format_;
  Encoder encoder_;
  std::unique_ptr<PacketWriter> packets_;
  std::int64_t clipped_ = 0;
};

}  // namespace quell::cli
