#pragma once

#include <chrono>
#include <functional>
#include <memory>
#include <mutex>
#include <utility>
#include <vector>

#include "files/pending_file.hpp"

namespace quell::cli {

/// Commits a batch's outputs many at a time, since a wait for the disk costs about as much as denoising a short file.
/// Any thread may add to it. What is still waiting when it is destroyed is discarded.
class CommitGroup {
 public:
  /// One input's outputs. They get their names in this order, and none does after one has failed.
  using Outputs = std::vector<std::shared_ptr<PendingFile>>;

  explicit CommitGroup(std::function<void(const FileError&)> on_failure) : on_failure_(std::move(on_failure)) {}

  void add(Outputs outputs);
  void finish() { commit(std::exchange(waiting_, {})); }

 private:
  using Clock = std::chrono::steady_clock;

  void commit(const std::vector<Outputs>& group) const;

  std::function<void(const FileError&)> on_failure_;
  std::mutex mutex_;
  std::vector<Outputs> waiting_;
  Clock::time_point last_commit_ = Clock::now();
};

}  // namespace quell::cli
