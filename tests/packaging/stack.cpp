// Prints the most bytes of stack that any live method uses for a call of `process`. See test_sources.py.

#include <pthread.h>

#include <algorithm>
#include <array>
#include <iostream>
#include <quell/denoiser.hpp>
#include <random>
#include <vector>

namespace {

struct Job {
  quell::Denoiser<float> denoiser;
  std::vector<float> audio;
  const char* stack_top = nullptr;
};

// The thread runs on a painted stack, and what it has overwritten is what it used.
std::ptrdiff_t stack_used(Job job) {
  constexpr char paint = 0x5a;
  alignas(4096) static std::array<char, 1 << 20> stack;
  stack.fill(paint);
  pthread_attr_t attributes;
  pthread_attr_init(&attributes);
  pthread_attr_setstack(&attributes, stack.data(), stack.size());
  const auto work = [](void* argument) -> void* {
    Job& given = *static_cast<Job*>(argument);
    given.stack_top = static_cast<const char*>(__builtin_frame_address(0));
    given.denoiser.process(given.audio, given.audio);
    return nullptr;
  };
  pthread_t thread{};
  if (pthread_create(&thread, &attributes, work, &job) != 0) return 0;
  pthread_join(thread, nullptr);
  return job.stack_top - &*std::find_if(stack.begin(), stack.end(), [](char byte) { return byte != paint; });
}

}  // namespace

int main() {
  std::mt19937 random(1);
  std::vector<float> noise(96000);
  for (float& sample : noise) sample = std::uniform_real_distribution(-0.1F, 0.1F)(random);
  std::ptrdiff_t most = 0;
  for (const auto& [name, method] : quell::method_names) {
    if (method == quell::Method::wmm_batch) continue;
    most = std::max(most, stack_used({quell::Denoiser<float>({.sample_rate = 48000, .method = method}), noise}));
  }
  std::cout << most << '\n';
}
