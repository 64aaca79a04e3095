// What a user's program does. It fails unless every level of the library works under the flags that it was built with.

#include <bit>
#include <cstdio>
#include <quell/quell.hpp>

#include "test_signal.hpp"

int main() {
  TestSignal signal;
  const int rate = TestSignal::sample_rate;
  const double snr_db = quell::estimate_snr(signal.noisy, rate, quell::SnrMethod::gmm_compensated).snr_db.value_or(0);

  std::vector<float> input = signal.noisy;
  input[9000] = std::bit_cast<float>(0x7fc0'0000);  // a NaN, which -ffast-math must not let through
  bool good = snr_db > 3 && snr_db < 10;
  for (const auto& [name, method] : quell::method_names) {
    const double gain_db = signal.improvement_db(quell::denoise(input, {.sample_rate = rate, .method = method}));
    std::printf("%s: %.1f dB\n", name.data(), gain_db);
    good = good && quell::detail::within(gain_db, 3, 30);
  }
  return good ? 0 : 1;
}
