#include "files/pending_file.hpp"

#include <fcntl.h>
#include <sys/stat.h>

#include <cstdio>
#include <random>

#include "files/signals.hpp"

namespace quell::cli {
namespace {

namespace fs = std::filesystem;

FileError exists_error(const Path& path) { return {path, "exists; add --force to replace it"}; }

std::string hidden_name() {
  thread_local std::mt19937_64 numbers{std::random_device{}()};
  return ".quell-" + std::to_string(numbers()) + ".partial";
}

/// Like `rename`, but it fails with EEXIST where that would replace.
int rename_to_new_name(const Path& from, const Path& to) {
#ifdef RENAME_NOREPLACE
  const int result = ::renameat2(AT_FDCWD, from.c_str(), AT_FDCWD, to.c_str(), RENAME_NOREPLACE);
  if (result == 0 || errno == EEXIST) return result;
#endif
  if (::access(to.c_str(), F_OK) != 0) return ::rename(from.c_str(), to.c_str());  // not all file systems have the flag
  errno = EEXIST;
  return -1;
}

}  // namespace

PendingFile::PendingFile(Path path, bool replace) : path_(std::move(path)), replace_(replace) {
  if (is_standard_stream(path_)) {
    open_directly(::dup(STDOUT_FILENO));
    return;
  }
  struct stat old{};
  const bool exists = ::stat(path_.c_str(), &old) == 0;
  if (exists && !S_ISREG(old.st_mode)) {
    open_directly(::open(path_.c_str(), O_WRONLY));
    return;
  }
  if (exists && !replace) throw exists_error(path_);
  target_ = exists ? fs::canonical(path_) : path_;  // a symbolic link stays one
  hidden_ = target_.parent_path() / hidden_name();
  create_hidden_file(hidden_, [&] {
    descriptor_.emplace(::open(hidden_.c_str(), O_WRONLY | O_CREAT | O_EXCL, exists ? 0600 : 0666), path_);
  });
  if (!exists) return;
  const bool keeps_group = ::fchown(descriptor(), static_cast<uid_t>(-1), old.st_gid) == 0;
  keeps_owner_ = ::fchown(descriptor(), old.st_uid, static_cast<gid_t>(-1)) == 0 && keeps_group;
  ::fchmod(descriptor(), old.st_mode & 0777);
}

void PendingFile::open_directly(int descriptor) {
  descriptor_.emplace(descriptor, path_);
  struct stat status{};
  const bool seeks =
      ::fstat(descriptor, &status) == 0 && S_ISREG(status.st_mode) && (::fcntl(descriptor, F_GETFL) & O_APPEND) == 0;
  start_ = seeks ? ::lseek(descriptor, 0, SEEK_CUR) : -1;
}

PendingFile::~PendingFile() {
  if (hidden_.empty()) return;
  if (!target_.empty()) ::unlink(hidden_.c_str());
  forget_hidden_file(hidden_);
}

void PendingFile::write(std::string_view bytes) {
  while (!bytes.empty()) {
    const ssize_t written = ::write(descriptor(), bytes.data(), bytes.size());
    if (written < 0) throw system_error(path_);
    bytes.remove_prefix(static_cast<std::size_t>(written));
    position_ += written;
  }
  size_ = std::max(size_, position_);
}

void PendingFile::seek(std::int64_t position) {
  if (::lseek(descriptor(), start_ + position, SEEK_SET) < 0) throw system_error(path_);
  position_ = position;
}

void PendingFile::step_aside(const std::string& mark) {
  const Path wanted = target_;
  for (int number = 1; !target_.empty() && fs::exists(target_); ++number) {
    const std::string suffix = mark + (number > 1 ? std::to_string(number) : "") + wanted.extension().string();
    path_ = target_ = wanted.parent_path() / (wanted.stem().string() + suffix);
  }
}

void PendingFile::close() {
  if (position_ != size_) seek(size_);  // whoever writes to standard output next goes on from here
  descriptor_.reset();
}

void PendingFile::commit() {
  if (!hidden_.empty()) {
    if (!descriptor_) descriptor_.emplace(::open(hidden_.c_str(), O_RDONLY), path_);
    if (::fsync(descriptor()) != 0) throw system_error(path_);
  }
  close();
  take_name();
}

void PendingFile::take_name() {
  if (target_.empty()) return;
  const int result = replace_ ? ::rename(hidden_.c_str(), target_.c_str()) : rename_to_new_name(hidden_, target_);
  if (result != 0) throw errno == EEXIST ? exists_error(path_) : system_error(path_);
  target_.clear();
}

Path resolved(const Path& path) {
  std::error_code unreachable;
  Path plain = fs::weakly_canonical(fs::absolute(path), unreachable);
  if (unreachable) plain = fs::absolute(path).lexically_normal();
  return plain.has_filename() ? plain : plain.parent_path();
}

bool same_file(const Path& a, const Path& b) {
  if (a.empty() || b.empty() || is_standard_stream(a) || is_standard_stream(b)) return false;
  std::error_code missing;
  return fs::equivalent(a, b, missing) || resolved(a) == resolved(b);
}

}  // namespace quell::cli
