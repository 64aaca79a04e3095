#include "files/commit_group.hpp"

#include <fcntl.h>
#include <sys/stat.h>

#include <map>

namespace quell::cli {
namespace {

/// Whether one call has put all of the file system that holds `file` on the disk.
bool sync_file_system([[maybe_unused]] const Path& file) {
#ifdef __linux__
  const int descriptor = ::open(file.c_str(), O_RDONLY);
  return descriptor >= 0 && ::syncfs(Descriptor(descriptor, file).get()) == 0;
#else
  return false;
#endif
}

}  // namespace

void CommitGroup::add(Outputs outputs) {
  constexpr std::chrono::seconds longest_wait(1);  // so that little work is lost to Ctrl-C
  for (const auto& file : outputs) file->close();
  std::unique_lock lock(mutex_);
  waiting_.push_back(std::move(outputs));
  if (Clock::now() - last_commit_ < longest_wait) return;
  last_commit_ = Clock::now();
  const std::vector<Outputs> group = std::exchange(waiting_, {});
  lock.unlock();
  commit(group);
}

void CommitGroup::commit(const std::vector<Outputs>& group) const {
  constexpr std::size_t many = 16;  // for fewer it is not worth waiting on what other programs wrote
  std::map<dev_t, bool> synced;
  const auto is_on_disk = [&](const Path& file) {
    struct stat status{};
    if (group.size() < many || ::stat(file.c_str(), &status) != 0) return false;
    if (!synced.contains(status.st_dev)) synced[status.st_dev] = sync_file_system(file);
    return synced[status.st_dev];
  };
  for (const Outputs& outputs : group) {
    try {
      for (const auto& file : outputs) is_on_disk(file->hidden_path()) ? file->take_name() : file->commit();
    } catch (const FileError& error) {
      on_failure_(error);
    }
  }
}

}  // namespace quell::cli
