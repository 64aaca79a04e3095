#pragma once

// The little of the framing of WAV and its relatives that FFmpeg does not tell: where a chunk is, and whether some
// bytes begin one.

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "files/input_file.hpp"

namespace quell::cli::riff {

/// A name of four letters, and a size.
inline constexpr std::int64_t chunk_header_size = 8;
/// What a size says when it is unknown, or is in RF64's own chunk.
inline constexpr std::int64_t no_size = 0xffff'ffff;

/// The first bytes of a file, which say what variety it is.
class Preamble {
 public:
  static constexpr int size = 36;

  explicit Preamble(std::string bytes = {}) : bytes_(std::move(bytes)) {}

  bool is_wav() const { return has_form("WAVE") && (bytes_.starts_with("RIF") || is_rf64()); }
  bool is_aiff() const { return has_form("AIF") && bytes_.starts_with("FORM"); }
  bool is_w64() const { return bytes_.starts_with("riff"); }
  bool is_big_endian() const { return bytes_.starts_with("RIFX") || is_aiff(); }
  bool is_rf64() const { return bytes_.starts_with("RF64") || bytes_.starts_with("BW64"); }
  /// The length of the samples, given the size that their chunk states.
  std::int64_t data_size(std::string_view stated) const;

  /// In this file's byte order.
  std::int64_t number(std::string_view bytes) const;
  std::string bytes_of(std::int64_t size_field, int count = 4) const;

  /// Whether `bytes` could be the header of a chunk that holds something other than samples.
  bool begins_chunk(std::string_view bytes) const;

 private:
  bool has_form(std::string_view name) const {
    return bytes_.size() == size && bytes_.compare(8, name.size(), name) == 0;
  }

  std::string bytes_;
};

struct Chunk {
  std::string name;
  std::int64_t begin;  ///< of its contents
  std::int64_t size;
};

/// As far as they follow one another. On a pipe they stop at the samples.
std::vector<Chunk> chunks_of(InputFile& file, const Preamble& preamble);

/// Null if there is none.
const Chunk* find(const std::vector<Chunk>& chunks, std::string_view name);

/// FFmpeg cannot read the AIFF and W64 that it writes to a pipe, for their sizes. This overlays those with true ones.
void give_streamed_file_a_length(InputFile& file, const Preamble& preamble);

}  // namespace quell::cli::riff
