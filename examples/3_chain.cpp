// Lesson 3: build the WMM paper's denoiser from stages, and look inside it.

#include <iostream>
#include <quell/quell.hpp>

#include "test_signal.hpp"

int main() {
  const TestSignal signal;
  const quell::FrameLayout layout({.sample_rate = TestSignal::sample_rate, .window_ms = 32, .overlap = 0.75});

  // Any function of a frame can stand in a chain.
  float noise_power = 0;
  const auto tap = [&noise_power](const quell::Frame<float>& frame) { noise_power = frame.noise_psd.mean(); };

  // Leave out the tracker, and the compiler says that it is missing.
  quell::Stream stream(layout, quell::MinimumStatistics<float>(layout) | tap |
                                   quell::WmmSnr<float>(layout, {.alpha = 0.64, .beta = 2.7}) |
                                   quell::WienerGain<float>(layout));

  std::vector<float> output(signal.noisy.size());
  stream.process(signal.noisy, output);
  std::cout << "noise RMS " << std::sqrt(noise_power) << '\n';
  std::cout << "improved by " << signal.improvement_db(output, stream.latency_samples()) << " dB\n";
}
