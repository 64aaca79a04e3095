#pragma once

#include <unistd.h>

#include "failure.hpp"

namespace quell::cli {

inline bool is_standard_stream(const Path& path) { return path == "-"; }

/// Owns a file descriptor.
class Descriptor {
 public:
  /// Throws, naming `path`, if the call that gave `fd` failed.
  Descriptor(int fd, const Path& path) : fd_(fd) {
    if (fd < 0) throw system_error(path);
  }
  Descriptor(const Descriptor&) = delete;
  Descriptor& operator=(const Descriptor&) = delete;
  ~Descriptor() { ::close(fd_); }

  int get() const { return fd_; }

 private:
  int fd_;
};

}  // namespace quell::cli
