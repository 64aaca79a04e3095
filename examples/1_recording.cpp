// Lesson 1: measure and denoise a whole recording.

#include <iostream>
#include <quell/quell.hpp>

#include "test_signal.hpp"

int main() {
  const TestSignal signal;

  const quell::SnrEstimate estimate = quell::estimate_snr(signal.noisy, TestSignal::sample_rate);
  std::cout << "status " << to_string(estimate.status) << '\n';
  if (estimate.snr_db) std::cout << "SNR " << *estimate.snr_db << " dB\n";

  // The result is as long as the input, and aligned with it.
  const std::vector<float> clean = quell::denoise(signal.noisy, {.sample_rate = TestSignal::sample_rate});
  std::cout << "improved by " << signal.improvement_db(clean) << " dB\n";
}
