// Lesson 4: a stage of your own.

#include <iostream>
#include <quell/quell.hpp>

#include "test_signal.hpp"

/// Power spectral subtraction. The frame's arrays are Eigen maps, with one value for each bin.
struct SpectralSubtraction {
  using Scalar = float;
  static constexpr quell::Field reads = quell::Field::noise_psd;
  static constexpr quell::Field writes = quell::Field::gain;

  float oversubtraction = 3;

  void process(quell::Frame<float>& frame) const noexcept {
    frame.gain = (1 - oversubtraction * frame.noise_psd / frame.periodogram).max(0).sqrt();
  }
  void reset() noexcept {}
};

int main() {
  const TestSignal signal;
  const quell::FrameLayout layout({.sample_rate = TestSignal::sample_rate});
  quell::Stream stream(layout, quell::MinimumStatistics<float>(layout) | SpectralSubtraction{} |
                                   quell::AttenuationLimit<float>(layout, {.max_attenuation_db = 20}));
  stream.chain().get<SpectralSubtraction>().oversubtraction = 4;

  std::vector<float> output(signal.noisy.size());
  stream.process(signal.noisy, output);
  std::cout << "improved by " << signal.improvement_db(output, stream.latency_samples()) << " dB\n";
}
