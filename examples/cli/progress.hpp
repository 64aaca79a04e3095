#pragma once

#include <unistd.h>

#include <algorithm>
#include <chrono>
#include <iostream>
#include <mutex>
#include <string>

#include "failure.hpp"

namespace quell::cli {

/// Owns standard error while files are worked on: messages, and on a terminal a bar below them. Any thread may call it.
class Progress {
 public:
  Progress(std::size_t files, bool quiet)
      : files_(static_cast<double>(files)), shown_(!quiet && ::isatty(STDERR_FILENO) != 0) {}
  Progress(const Progress&) = delete;
  Progress& operator=(const Progress&) = delete;
  ~Progress() { erase(); }

  /// One file's part of the bar. It is full when this is destroyed, however the work ended.
  class File {
   public:
    explicit File(Progress& progress) : progress_(progress) {}
    File(const File&) = delete;
    File& operator=(const File&) = delete;
    ~File() { reach(1); }

    void reach(double share) {
      progress_.advance(share - share_);
      share_ = share;
    }

   private:
    Progress& progress_;
    double share_ = 0;
  };

  void say(const std::string& message) {
    const std::lock_guard lock(mutex_);
    erase();
    std::cerr << "quell: " + printable(message) + '\n';
  }

  double elapsed_s() const { return std::chrono::duration<double>(Clock::now() - start_).count(); }

 private:
  using Clock = std::chrono::steady_clock;

  void advance(double files) {
    if (!shown_) return;
    const std::lock_guard lock(mutex_);
    done_ += files;
    const double share = std::clamp(done_ / files_, 0.0, 1.0);
    if (share < 1e-6 || elapsed_s() < next_draw_s_) return;  // a stream of unknown length has no bar
    constexpr std::size_t width = 30;
    const auto filled = static_cast<std::size_t>(share * width);
    std::cerr << "\r[" + std::string(filled, '#') + std::string(width - filled, '.') + "] " +
                     std::to_string(static_cast<int>(100 * share)) + "%";
    drawn_ = true;
    next_draw_s_ = elapsed_s() + 0.1;
  }

  void erase() {
    if (drawn_) std::cerr << "\r\x1b[K";
    drawn_ = false;
  }

  std::mutex mutex_;
  Clock::time_point start_ = Clock::now();
  double files_;
  double done_ = 0;
  double next_draw_s_ = 0;
  bool shown_;
  bool drawn_ = false;
};

}  // namespace quell::cli
