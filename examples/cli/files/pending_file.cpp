#include "files/pending_file.hpp"

#include <fcntl.h>
#include <sys/stat.h>

#include <csignal>
#include <random>
#include <set>
#include <thread>

#include "files/audio_format.hpp"

namespace quell::cli {
namespace {

namespace fs = std::filesystem;

struct PartialFiles {
  std::mutex mutex;
  std::set<Path> paths;
  std::mt19937_64 names{std::random_device{}()};
};

// Never destroyed, since the signal thread may use it while the program exits.
PartialFiles& partial_files() {
  static auto* const files = new PartialFiles;
  return *files;
}

}  // namespace

PendingFile::PendingFile(Path path, bool replace) : path_(std::move(path)) {
  if (is_standard_stream(path_)) {
    descriptor_.emplace(::dup(STDOUT_FILENO), path_);
    return;
  }
  std::error_code ignored;  // creating the file reports any real fault
  const fs::file_status status = fs::status(path_, ignored);
  replaces_ = fs::exists(status);
  if (replaces_ && !fs::is_regular_file(status)) {
    descriptor_.emplace(::open(path_.c_str(), O_WRONLY), path_);
    return;
  }
  if (replaces_ && !replace) throw FileError(path_, "exists; add --force to replace it");
  target_ = replaces_ ? fs::canonical(path_) : path_;  // a symbolic link stays one

  PartialFiles& files = partial_files();
  const std::lock_guard lock(files.mutex);
  partial_ = target_.parent_path() / (".quell-" + std::to_string(files.names()) + ".partial");
  descriptor_.emplace(::open(partial_.c_str(), O_RDWR | O_CREAT | O_EXCL, 0666), path_);
  files.paths.insert(partial_);
  if (replaces_) fs::permissions(partial_, status.permissions(), ignored);
}

PendingFile::~PendingFile() {
  if (partial_.empty()) return;
  if (!target_.empty()) ::unlink(partial_.c_str());
  const std::lock_guard lock(partial_files().mutex);
  partial_files().paths.erase(partial_);
}

bool PendingFile::can_seek() const {
  struct stat status {};
  return ::fstat(descriptor(), &status) == 0 && S_ISREG(status.st_mode) && status.st_size == 0 &&
         (::fcntl(descriptor(), F_GETFL) & O_APPEND) == 0;
}

void PendingFile::write(std::string_view bytes) {
  while (!bytes.empty()) {
    const ssize_t written = ::write(descriptor(), bytes.data(), bytes.size());
    if (written < 0) throw system_error(path_);
    bytes.remove_prefix(static_cast<std::size_t>(written));
  }
}

void PendingFile::commit() {
  if (target_.empty()) return;
  // The old file goes only when the new one would survive a power cut.
  if (replaces_ && ::fsync(descriptor()) != 0) throw system_error(path_);
  if (::rename(partial_.c_str(), target_.c_str()) != 0) throw system_error(path_);
  target_.clear();
}

void remove_pending_files_on_signal() {
  sigset_t signals;
  sigemptyset(&signals);
  for (const int signal : {SIGINT, SIGTERM, SIGHUP}) {
    struct sigaction action {};
    sigaction(signal, nullptr, &action);
    if (action.sa_handler != SIG_IGN) sigaddset(&signals, signal);  // nohup stays in force
  }
  pthread_sigmask(SIG_BLOCK, &signals, nullptr);
  // These become write errors, which clean up as any error does.
  for (const int signal : {SIGPIPE, SIGXFSZ}) static_cast<void>(std::signal(signal, SIG_IGN));

  std::thread([signals] {
    int signal = 0;
    sigwait(&signals, &signal);
    partial_files().mutex.lock();
    for (const Path& path : partial_files().paths) ::unlink(path.c_str());
    pthread_sigmask(SIG_UNBLOCK, &signals, nullptr);
    static_cast<void>(std::raise(signal));
  }).detach();
}

bool same_file(const Path& a, const Path& b) {
  if (a.empty() || b.empty() || is_standard_stream(a) || is_standard_stream(b)) return false;
  std::error_code missing;
  return fs::equivalent(a, b, missing) ||
         fs::weakly_canonical(fs::absolute(a), missing) == fs::weakly_canonical(fs::absolute(b), missing);
}

}  // namespace quell::cli
