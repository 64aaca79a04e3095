#pragma once

// A stand-in for a microphone, so that the lessons need nothing but the library.

#include <cmath>
#include <numbers>
#include <quell/metrics/si_sdr.hpp>
#include <random>
#include <span>
#include <vector>

struct TestSignal {
  static constexpr int sample_rate = 16000;
  std::vector<float> clean;
  std::vector<float> noisy;

  /// Four seconds of hummed syllables in white noise.
  TestSignal() {
    std::mt19937 random(1);
    std::normal_distribution<float> noise(0, 0.02F);
    double phase = 0;
    for (int n = 0; n < 4 * sample_rate; ++n) {
      const double cycle = 2 * std::numbers::pi * 1.5 * n / sample_rate;
      phase += 2 * std::numbers::pi * (140 + 30 * std::cos(cycle / 3)) / sample_rate;
      double voice = 0;
      for (int harmonic = 1; harmonic <= 20; ++harmonic) voice += std::sin(harmonic * phase) / harmonic;
      clean.push_back(static_cast<float>(0.1 * std::max(-std::sin(cycle), 0.0) * voice));
      noisy.push_back(clean.back() + noise(random));
    }
  }

  /// How much nearer to the clean signal `output` is than the noisy one, in dB of SI-SDR.
  double improvement_db(std::span<const float> output, std::size_t latency = 0) const {
    quell::SiSdr before;
    quell::SiSdr after;
    for (std::size_t n = 0; n + latency < output.size(); ++n) {
      before.add(clean[n], noisy[n]);
      after.add(clean[n], output[n + latency]);
    }
    return after.db().value_or(0) - before.db().value_or(0);
  }
};
