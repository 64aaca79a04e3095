#include "files/input_file.hpp"

#include <fcntl.h>
#include <poll.h>

#include <array>

#include "files/signals.hpp"

namespace quell::cli {

InputFile::InputFile(Path path)
    : path_(std::move(path)),
      descriptor_(is_standard_stream(path_) ? ::dup(STDIN_FILENO) : ::open(path_.c_str(), O_RDONLY), path_) {
  if (::fstat(descriptor_.get(), &status_) != 0) throw system_error(path_);
  if (S_ISDIR(status_.st_mode)) throw FileError(path_, "is a folder");
  if (is_pipe() && ::isatty(descriptor_.get()) != 0) throw FileError(path_, "is a terminal; pipe audio into it");
  if (!is_pipe()) start_ = ::lseek(descriptor_.get(), 0, SEEK_CUR);

  const auto on_read = [](void* self, std::uint8_t* bytes, int count) {
    return static_cast<InputFile*>(self)->read_for_io(bytes, count);
  };
  const auto on_seek = [](void* self, std::int64_t offset, int whence) {
    return static_cast<InputFile*>(self)->seek_for_io(offset, whence);
  };
  io_ = av::make_io(this, on_read, nullptr, is_pipe() ? nullptr : +on_seek);
}

bool InputFile::is(const Path& other) const {
  struct stat status{};
  return ::stat(other.c_str(), &status) == 0 && status.st_dev == status_.st_dev && status.st_ino == status_.st_ino;
}

double InputFile::share_read() const {
  return size() > 0 ? std::min(static_cast<double>(position_) / static_cast<double>(size()), 1.0) : 0;
}

std::string InputFile::bytes_at(std::int64_t offset, std::int64_t count) const {
  if (is_pipe())
    return pipe_head_.substr(std::min(static_cast<std::size_t>(offset), pipe_head_.size()),
                             static_cast<std::size_t>(count));
  std::string bytes(static_cast<std::size_t>(std::max<std::int64_t>(std::min(count, size() - offset), 0)), '\0');
  const ssize_t got = bytes.empty() ? 0 : ::pread(descriptor_.get(), bytes.data(), bytes.size(), start_ + offset);
  if (got < 0) throw system_error(path_);
  if (got < std::ssize(bytes)) throw FileError(path_, "became shorter while it was read");
  return bytes;
}

std::string InputFile::look_at(std::int64_t offset, std::int64_t count) {
  constexpr std::int64_t longest_head = 1 << 24;
  while (is_pipe() && std::ssize(pipe_head_) < std::min(offset + count, longest_head)) {
    std::array<char, 4096> bytes{};
    const std::size_t got = read_pipe(bytes.data(), bytes.size());
    if (got == 0) break;
    pipe_head_.append(bytes.data(), got);
  }
  check();
  return bytes_at(offset, count);
}

std::size_t InputFile::read(std::span<std::uint8_t> bytes) {
  std::size_t filled = 0;
  for (std::size_t got = 1; got > 0 && filled < bytes.size(); filled += got) got = read_some(bytes.subspan(filled));
  check();
  return filled;
}

void InputFile::overlay(std::int64_t offset, const std::string& bytes) {
  for (const char byte : bytes) overlay_[offset++] = byte;
}

void InputFile::check() const {
  if (error_ != 0) throw FileError(path_, std::generic_category().message(error_));
}

int InputFile::read_for_io(std::uint8_t* bytes, int count) {
  const std::int64_t begin = position_;
  const std::int64_t visible = begin < hidden_.second ? std::max<std::int64_t>(hidden_.first - begin, 0) : count;
  if (visible == 0 || read_some({bytes, static_cast<std::size_t>(std::min<std::int64_t>(count, visible))}) == 0) {
    return error_ != 0 ? AVERROR(error_) : AVERROR_EOF;
  }
  for (const auto& [offset, byte] : overlay_) {
    if (offset >= begin && offset < position_) bytes[offset - begin] = static_cast<std::uint8_t>(byte);
  }
  return static_cast<int>(position_ - begin);
}

/// Returns 0 at the end, and after an error.
std::size_t InputFile::read_some(std::span<std::uint8_t> bytes) {
  std::size_t got = 0;
  if (position_ < std::ssize(pipe_head_)) {
    got = pipe_head_.copy(reinterpret_cast<char*>(bytes.data()), bytes.size(), static_cast<std::size_t>(position_));
  } else if (is_pipe()) {
    got = read_pipe(bytes.data(), bytes.size());
  } else if (const ssize_t result = ::pread(descriptor_.get(), bytes.data(), bytes.size(), start_ + position_);
             result >= 0) {
    got = static_cast<std::size_t>(result);
  } else {
    error_ = errno;
  }
  position_ += static_cast<std::int64_t>(got);
  return got;
}

std::size_t InputFile::read_pipe(void* bytes, std::size_t count) {
  const ssize_t got = wait_for_pipe() ? ::read(descriptor_.get(), bytes, count) : 0;
  if (got < 0) error_ = errno;
  if (got > 0 && interrupted()) read_since_interrupt_ += got;
  return static_cast<std::size_t>(std::max<ssize_t>(got, 0));
}

// After Ctrl-C the recorder's last bytes are still on their way. A sender that goes on regardless is cut off.
bool InputFile::wait_for_pipe() {
  constexpr int patience_ms = 200;
  constexpr std::int64_t largest_pipe = 1 << 20;
  pollfd pipe{descriptor_.get(), POLLIN, 0};
  while (!gave_up_ && read_since_interrupt_ <= largest_pipe) {
    const bool last_chance = interrupted();
    if (::poll(&pipe, 1, patience_ms) != 0) return true;
    gave_up_ = last_chance;
  }
  return false;
}

std::int64_t InputFile::seek_for_io(std::int64_t offset, int whence) {
  if (whence == AVSEEK_SIZE) return size();
  if (whence != SEEK_SET || offset < 0) return AVERROR(EINVAL);  // avio_seek turns the others into this one
  return position_ = offset;
}

}  // namespace quell::cli
