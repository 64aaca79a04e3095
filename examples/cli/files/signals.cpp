#include "files/signals.hpp"

#include <unistd.h>

#include <atomic>
#include <csignal>
#include <mutex>
#include <set>
#include <thread>

namespace quell::cli {
namespace {

struct HiddenFiles {
  std::mutex mutex;
  std::set<Path> paths;
};

// Never destroyed, since the signal thread may use it while the program exits.
HiddenFiles& hidden_files() {
  static auto* const files = new HiddenFiles;
  return *files;
}

std::atomic<bool> interrupt_ends_input = false;
std::atomic<bool> interrupt_came = false;

void die_of(int signal) {
  hidden_files().mutex.lock();
  for (const Path& path : hidden_files().paths) ::unlink(path.c_str());
  sigset_t signals;
  sigemptyset(&signals);
  sigaddset(&signals, signal);
  pthread_sigmask(SIG_UNBLOCK, &signals, nullptr);
  static_cast<void>(std::raise(signal));
}

}  // namespace

void clean_up_on_signals() {
  sigset_t signals;
  sigemptyset(&signals);
  for (const int signal : {SIGINT, SIGQUIT, SIGTERM, SIGHUP, SIGXCPU}) {
    struct sigaction action{};
    sigaction(signal, nullptr, &action);
    if (action.sa_handler != SIG_IGN) sigaddset(&signals, signal);  // nohup stays in force
  }
  pthread_sigmask(SIG_BLOCK, &signals, nullptr);
  // These become write errors, which clean up as any error does.
  for (const int signal : {SIGPIPE, SIGXFSZ}) static_cast<void>(std::signal(signal, SIG_IGN));

  std::thread([signals] {
    int signal = 0;
    do {
      sigwait(&signals, &signal);
    } while (signal == SIGINT && interrupt_ends_input && !interrupt_came.exchange(true));
    die_of(signal);
  }).detach();
}

void create_hidden_file(const Path& path, const std::function<void()>& create) {
  const std::lock_guard lock(hidden_files().mutex);
  hidden_files().paths.insert(path);
  try {
    create();
  } catch (...) {
    hidden_files().paths.erase(path);
    throw;
  }
}

void forget_hidden_file(const Path& path) {
  const std::lock_guard lock(hidden_files().mutex);
  hidden_files().paths.erase(path);
}

void let_interrupt_end_input() { interrupt_ends_input = true; }

bool interrupted() { return interrupt_came; }

void pass_on_interrupt() {
  if (interrupted()) die_of(SIGINT);
}

}  // namespace quell::cli
