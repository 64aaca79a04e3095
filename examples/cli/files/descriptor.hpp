#pragma once

#include <sndfile.h>
#include <unistd.h>

#include <functional>
#include <memory>
#include <mutex>

#include "failure.hpp"

namespace quell::cli {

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

struct CloseSoundFile {
  void operator()(SNDFILE* file) const { sf_close(file); }
};
using SoundFile = std::unique_ptr<SNDFILE, CloseSoundFile>;

/// Runs one of libsndfile's open calls. It keeps their error in a global, so threads take turns.
inline SoundFile open_sound_file(const Path& path, const std::function<SNDFILE*()>& open) {
  static std::mutex mutex;
  const std::lock_guard lock(mutex);
  SoundFile file(open());
  if (!file) throw FileError(path, sf_strerror(nullptr));
  return file;
}

}  // namespace quell::cli
