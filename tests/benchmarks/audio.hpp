#pragma once

#include <benchmark/benchmark.h>

#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <span>
#include <string>
#include <vector>

/// The noisy speech that report.py has left in $QUELL_AUDIO, cut to whole 10 ms blocks.
inline std::vector<float> noisy_speech(int sample_rate) {
  const char* const folder = std::getenv("QUELL_AUDIO");
  const auto path = std::filesystem::path(folder != nullptr ? folder : ".") / (std::to_string(sample_rate) + ".f32");
  const auto block = static_cast<std::size_t>(sample_rate / 100);
  std::vector<float> samples(std::filesystem::file_size(path) / sizeof(float) / block * block);
  std::ifstream(path, std::ios::binary).read(reinterpret_cast<char*>(samples.data()), std::ssize(samples) * 4);
  return samples;
}

/// Times `process(input, output)` over all of `input`, a block at a time.
template <class Sample, class Process>
void time_blocks(benchmark::State& state, const std::vector<Sample>& input, int block_size, double seconds,
                 Process process) {
  const auto block = static_cast<std::size_t>(block_size);
  std::vector<Sample> output(block);
  for ([[maybe_unused]] auto repeat : state) {
    for (std::size_t at = 0; at + block <= input.size(); at += block) {
      process(std::span(input).subspan(at, block), std::span(output));
      benchmark::ClobberMemory();
    }
  }
  state.counters["audio_s"] = seconds;
}

template <class Sample>
double seconds_of(const std::vector<Sample>& samples, int sample_rate) {
  return static_cast<double>(samples.size()) / sample_rate;
}

inline std::vector<std::int16_t> to_int16(const std::vector<float>& samples) {
  std::vector<std::int16_t> integers(samples.size());
  for (std::size_t i = 0; i < samples.size(); ++i) integers[i] = static_cast<std::int16_t>(32767 * samples[i]);
  return integers;
}
