#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "files/riff.hpp"

namespace quell::cli {

/// Packets straight from the blocks of samples that follow a header, or that have none.
///
/// FFmpeg's WAV demuxer either stops at the length in the header or runs on into the tags. That length is too short
/// when a recorder was killed or went past 4 GiB, so here it counts only if a chunk, a tag or the file's end is there.
class SampleRun {
 public:
  /// The samples begin where `file` stands.
  SampleRun(InputFile& file, int block_size, std::optional<std::int64_t> stated_size = {},
            riff::Preamble wav = riff::Preamble());

  /// Only the last packet can hold fewer blocks, or end in part of one. After it they are empty.
  void read(AVPacket& packet, int blocks);

 private:
  void look_past_stated_end();

  InputFile& file_;
  riff::Preamble wav_;
  int block_size_;
  std::optional<std::int64_t> stated_left_;
  std::string read_ahead_;
  bool ends_after_read_ahead_ = false;
};

}  // namespace quell::cli
