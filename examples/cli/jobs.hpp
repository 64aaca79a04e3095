#pragma once

#include <algorithm>
#include <condition_variable>
#include <cstddef>
#include <exception>
#include <map>
#include <mutex>
#include <stdexcept>
#include <thread>
#include <vector>

namespace quell::cli {

/// Runs `work(i)` for each i under `count` on up to `jobs` threads, and gives the results to `finish` one at a time, in
/// order. If either throws, no new work starts, and the exception is thrown again here.
template <class Work, class Finish>
void run_in_order(std::size_t count, int jobs, Work work, Finish finish) {
  constexpr std::size_t most_waiting = 4096;  // bounds the memory that piles up behind one slow file
  std::mutex mutex;
  std::condition_variable progressed;
  std::map<std::size_t, decltype(work(count))> waiting;
  std::size_t started = 0;
  std::size_t finished = 0;
  std::exception_ptr failure;

  const auto serve = [&] {
    std::unique_lock lock(mutex);
    try {
      while (true) {
        progressed.wait(lock, [&] { return failure || started < finished + most_waiting; });
        if (failure || started == count) return;
        const std::size_t index = started++;
        lock.unlock();
        auto result = work(index);
        lock.lock();
        waiting.emplace(index, std::move(result));
        for (; !failure && waiting.contains(finished); ++finished) finish(waiting.extract(finished).mapped());
        progressed.notify_all();
      }
    } catch (...) {
      if (!lock) lock.lock();
      if (!failure) failure = std::current_exception();
      progressed.notify_all();
    }
  };

  std::vector<std::thread> helpers;
  helpers.reserve(static_cast<std::size_t>(jobs));
  try {
    while (helpers.size() + 1 < std::min(count, static_cast<std::size_t>(jobs))) helpers.emplace_back(serve);
  } catch (const std::exception&) {
    const std::lock_guard lock(mutex);
    failure = std::make_exception_ptr(std::runtime_error("cannot start that many threads; try fewer --jobs"));
  }
  serve();
  for (std::thread& helper : helpers) helper.join();
  if (failure) std::rethrow_exception(failure);
}

}  // namespace quell::cli
