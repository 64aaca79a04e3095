// Lesson 2: denoise inside an audio callback.

#include <iostream>
#include <quell/quell.hpp>

#include "test_signal.hpp"

int main() {
  const TestSignal signal;
  std::vector<float> audio = signal.noisy;

  // Construction allocates, so do it before the audio starts.
  quell::Denoiser<float> denoiser({.sample_rate = TestSignal::sample_rate, .max_attenuation_db = 18});

  // This never allocates, locks or throws, and takes any block size.
  const auto callback = [&denoiser](std::span<float> block) noexcept { denoiser.process(block, block); };
  constexpr std::size_t block_size = 160;
  for (std::size_t at = 0; at < audio.size(); at += block_size) callback(std::span(audio).subspan(at, block_size));

  // A user interface may call these two from its own thread.
  denoiser.set_max_attenuation_db(12);
  std::cout << "noise " << denoiser.levels().noise_dbfs << " dBFS\n";

  std::cout << "improved by " << signal.improvement_db(audio, denoiser.latency_samples()) << " dB\n";
}
