#pragma once

#include <sys/stat.h>

#include <cstdint>
#include <map>
#include <span>
#include <string>
#include <utility>

#include "files/descriptor.hpp"
#include "files/ffmpeg.hpp"

namespace quell::cli {

/// The bytes of a file, or of standard input for "-". FFmpeg gets these and never the name, which it might take for a
/// URL.
class InputFile {
 public:
  explicit InputFile(Path path);

  const Path& path() const { return path_; }
  AVIOContext* io() const { return io_.get(); }
  bool is_pipe() const { return !S_ISREG(status_.st_mode); }
  /// Whether opening the path again gives the same bytes.
  bool can_reopen() const { return !is_pipe() && !is_standard_stream(path_); }
  /// Whether `other` is this file, by whatever name.
  bool is(const Path& other) const;
  /// 0 for a pipe.
  std::int64_t size() const { return is_pipe() ? 0 : status_.st_size - start_; }
  /// From 0 to 1, or 0 for a pipe.
  double share_read() const;

  /// Up to `count` bytes from anywhere in a file, or from as much of a pipe as `look_at` has reached.
  std::string bytes_at(std::int64_t offset, std::int64_t count) const;
  /// The same, but it waits for the head of a pipe, and keeps that to be read again. Call it before any reading.
  std::string look_at(std::int64_t offset, std::int64_t count);
  /// For reading without `io`. On a pipe it can only go to what `look_at` has reached.
  void seek(std::int64_t position) { position_ = position; }
  /// Fills `bytes` unless the file ends first, and returns how many it got.
  std::size_t read(std::span<std::uint8_t> bytes);

  /// To `io` the file seems to end within this range, until it is set anew.
  void hide(std::int64_t begin, std::int64_t end) { hidden_ = {begin, end}; }
  /// `io` gets these bytes in place of the file's.
  void overlay(std::int64_t offset, const std::string& bytes);
  bool has_overlay() const { return !overlay_.empty(); }

  /// Throws if the system failed a read, which a demuxer may have taken for the end.
  void check() const;

 private:
  int read_for_io(std::uint8_t* bytes, int count);
  std::int64_t seek_for_io(std::int64_t offset, int whence);
  std::size_t read_some(std::span<std::uint8_t> bytes);
  std::size_t read_pipe(void* bytes, std::size_t count);
  bool wait_for_pipe();

  Path path_;
  Descriptor descriptor_;
  struct stat status_{};
  std::int64_t start_ = 0;  // standard input may be a file that is partly read
  std::int64_t position_ = 0;
  std::int64_t read_since_interrupt_ = 0;
  bool gave_up_ = false;
  std::string pipe_head_;
  std::pair<std::int64_t, std::int64_t> hidden_;
  std::map<std::int64_t, char> overlay_;
  int error_ = 0;
  av::Owned<AVIOContext> io_;
};

}  // namespace quell::cli
