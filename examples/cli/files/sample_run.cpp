#include "files/sample_run.hpp"

namespace quell::cli {

SampleRun::SampleRun(InputFile& file, int block_size, std::optional<std::int64_t> stated_size, riff::Preamble wav)
    : file_(file), wav_(std::move(wav)), block_size_(block_size), stated_left_(stated_size) {}

void SampleRun::read(AVPacket& packet, int blocks) {
  const int wanted = blocks * block_size_;
  if (stated_left_ && *stated_left_ < wanted) look_past_stated_end();
  av::check(av_new_packet(&packet, wanted), file_.path());
  const std::span room(packet.data, static_cast<std::size_t>(wanted));
  std::size_t size = read_ahead_.copy(reinterpret_cast<char*>(room.data()), room.size());
  read_ahead_.erase(0, size);
  if (!ends_after_read_ahead_) size += file_.read(room.subspan(size));
  if (stated_left_) *stated_left_ -= wanted;
  av_shrink_packet(&packet, static_cast<int>(size));
}

void SampleRun::look_past_stated_end() {
  constexpr std::size_t id3v1_size = 128;
  const auto stated = static_cast<std::size_t>(*stated_left_);
  stated_left_.reset();
  read_ahead_.resize(stated + id3v1_size + 2);
  read_ahead_.resize(file_.read({reinterpret_cast<std::uint8_t*>(read_ahead_.data()), read_ahead_.size()}));

  for (const std::size_t padding : {0U, 1U}) {  // an odd size should be padded, but is not always
    const auto rest = std::string_view(read_ahead_).substr(std::min(stated + padding, read_ahead_.size()));
    if (rest.starts_with("RIFF")) throw FileError(file_.path(), "is two WAV files, one after the other");
    const bool is_tag = (rest.starts_with("ID3") && rest.size() > 4 && rest[4] == 0) || rest.starts_with("APETAGEX") ||
                        (rest.starts_with("TAG") && rest.size() == id3v1_size);
    ends_after_read_ahead_ = ends_after_read_ahead_ || rest.empty() || is_tag || wav_.begins_chunk(rest);
  }
  if (ends_after_read_ahead_) read_ahead_.resize(std::min(stated, read_ahead_.size()));
}

}  // namespace quell::cli
