#pragma once

#include <string>
#include <vector>

#include "files/ffmpeg.hpp"

namespace quell::cli {

/// Puts encoded sound into a file.
class PacketWriter {
 public:
  PacketWriter() = default;
  PacketWriter(const PacketWriter&) = delete;
  PacketWriter& operator=(const PacketWriter&) = delete;
  virtual ~PacketWriter() = default;

  virtual void write(AVPacket& packet) = 0;
  /// Finishes the file, and says in what it falls short of the source.
  virtual std::vector<std::string> close() = 0;
};

}  // namespace quell::cli
