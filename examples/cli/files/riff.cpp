#include "files/riff.hpp"

#include <cctype>
#include <limits>

namespace quell::cli::riff {

std::int64_t Preamble::data_size(std::string_view stated) const {
  constexpr std::size_t rf64_data_size_at = 28;
  if (is_rf64() && bytes_.size() == size) return number(std::string_view(bytes_).substr(rf64_data_size_at));
  return number(stated);
}

std::int64_t Preamble::number(std::string_view bytes) const {
  std::uint64_t value = 0;
  for (std::size_t i = 0; i < bytes.size(); ++i) {
    value = value << 8 | static_cast<unsigned char>(bytes[is_big_endian() ? i : bytes.size() - 1 - i]);
  }
  return static_cast<std::int64_t>(std::min<std::uint64_t>(value, std::numeric_limits<std::int64_t>::max() / 2));
}

std::string Preamble::bytes_of(std::int64_t size_field, int count) const {
  std::string bytes;
  for (int i = 0; i < count; ++i) bytes += static_cast<char>(size_field >> (8 * (is_big_endian() ? count - 1 - i : i)));
  return bytes;
}

bool Preamble::begins_chunk(std::string_view bytes) const {
  constexpr std::int64_t largest = 1 << 26;  // samples that happen to be letters make a far larger size
  if (std::ssize(bytes) < chunk_header_size) return false;
  const auto in_name = [](unsigned char c) { return std::isalnum(c) != 0 || c == ' ' || c == '_' || c == '-'; };
  return std::all_of(bytes.begin(), bytes.begin() + 4, in_name) && number(bytes.substr(4, 4)) < largest;
}

std::vector<Chunk> chunks_of(InputFile& file, const Preamble& preamble) {
  constexpr std::int64_t first_chunk = 12;
  constexpr std::size_t most_chunks = 10000;
  std::vector<Chunk> chunks;
  for (std::int64_t at = first_chunk; chunks.size() < most_chunks;) {
    const std::string header = file.look_at(at, chunk_header_size);
    const bool is_data = header.size() == chunk_header_size && header.starts_with(preamble.is_aiff() ? "SSND" : "data");
    if (!is_data && !preamble.begins_chunk(header)) break;
    const std::int64_t size = is_data ? preamble.data_size(header.substr(4)) : preamble.number(header.substr(4));
    chunks.push_back({header.substr(0, 4), at + chunk_header_size, size});
    if (is_data && file.is_pipe()) break;
    at += chunk_header_size + size + size % 2;
  }
  return chunks;
}

const Chunk* find(const std::vector<Chunk>& chunks, std::string_view name) {
  const auto found = std::find_if(chunks.begin(), chunks.end(), [&](const Chunk& chunk) { return chunk.name == name; });
  return found == chunks.end() ? nullptr : &*found;
}

void give_streamed_file_a_length(InputFile& file, const Preamble& preamble) {
  constexpr std::int64_t longest_aiff = 0x7fff'0000;
  const std::int64_t size = !file.is_pipe() ? file.size() : preamble.is_aiff() ? longest_aiff : std::int64_t{1} << 50;
  if (preamble.is_aiff() && size <= longest_aiff) {
    const std::vector<Chunk> chunks = chunks_of(file, preamble);
    const Chunk* const data = find(chunks, "SSND");
    if (data == nullptr || data->size > 0) return;
    file.overlay(4, preamble.bytes_of(size - chunk_header_size));
    file.overlay(data->begin - 4, preamble.bytes_of(size - data->begin));
  } else if (preamble.is_w64()) {
    constexpr std::int64_t name_size = 16;
    const std::string unknown_size = preamble.bytes_of(std::numeric_limits<std::int64_t>::max(), 8);
    const std::size_t found = file.look_at(0, 256).find(unknown_size);
    const auto at = static_cast<std::int64_t>(found);
    if (found != std::string::npos) file.overlay(at, preamble.bytes_of(size - at + name_size, 8));
  }
}

}  // namespace quell::cli::riff
