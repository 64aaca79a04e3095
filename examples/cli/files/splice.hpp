#pragma once

#include "files/output_format.hpp"
#include "files/packet_writer.hpp"
#include "files/pending_file.hpp"

namespace quell::cli {

/// A copy of the source with new samples in place of its own, which keeps every chunk, known to FFmpeg or not.
class Splice : public PacketWriter {
 public:
  /// It takes uncompressed samples in one run, an output of the same kind, and a header that can be made right.
  static bool is_possible(const AudioReader& source, const PendingFile& output, const OutputFormat& format);

  Splice(const AudioReader& source, PendingFile& output);

  void write(AVPacket& packet) override;
  std::vector<std::string> close() override;

 private:
  void copy(std::int64_t begin, std::int64_t end);
  void correct_wav_sizes(std::int64_t data_size);

  const Demuxer& source_;
  PendingFile& output_;
  std::int64_t samples_at_;
};

}  // namespace quell::cli
