#pragma once

// A benchmark's argument is the sample rate. It reports `audio_s`, by which its time is divided, or else its `value`.

#include <benchmark/benchmark.h>

#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <span>
#include <string>
#include <vector>

template <class Function>
void add(const std::string& name, Function function) {
  benchmark::RegisterBenchmark(name.c_str(), function)->Arg(16000)->Arg(48000);
}

inline int rate_of(const benchmark::State& state) { return static_cast<int>(state.range()); }

/// The noisy speech that report.py has left in $QUELL_AUDIO, cut to whole 20 ms blocks.
inline std::vector<float> noisy_speech(const benchmark::State& state) {
  const char* const folder = std::getenv("QUELL_AUDIO");
  const auto path = std::filesystem::path(folder != nullptr ? folder : ".") / (std::to_string(rate_of(state)) + ".f32");
  const auto block = static_cast<std::size_t>(rate_of(state) / 50);
  std::vector<float> samples(std::filesystem::file_size(path) / sizeof(float) / block * block);
  std::ifstream(path, std::ios::binary).read(reinterpret_cast<char*>(samples.data()), std::ssize(samples) * 4);
  return samples;
}

/// Times `process(input, output)` over all of `input`, a block at a time.
template <class Sample, class Process>
void time_blocks(benchmark::State& state, const std::vector<Sample>& input, int block_size, Process process) {
  const auto block = static_cast<std::size_t>(block_size);
  std::vector<Sample> output(block);
  for ([[maybe_unused]] auto repeat : state) {
    for (std::size_t at = 0; at + block <= input.size(); at += block) {
      process(std::span(input).subspan(at, block), std::span(output));
      benchmark::ClobberMemory();
    }
  }
  state.counters["audio_s"] = static_cast<double>(input.size()) / rate_of(state);
}

inline std::vector<std::int16_t> to_int16(const std::vector<float>& samples) {
  std::vector<std::int16_t> integers(samples.size());
  for (std::size_t i = 0; i < samples.size(); ++i) integers[i] = static_cast<std::int16_t>(32767 * samples[i]);
  return integers;
}
