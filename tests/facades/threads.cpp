// Moves the limit and reads the meters while audio runs. It is built with ThreadSanitizer, which fails it on any race.

#include <atomic>
#include <cstdlib>
#include <quell/denoiser.hpp>
#include <random>
#include <thread>

int main() {
  quell::Denoiser<float> denoiser({.sample_rate = 16000, .channels = 2});
  std::atomic<bool> running = true;
  std::thread audio([&] {
    std::mt19937 random(1);
    std::vector<float> block(320);
    while (running.load(std::memory_order_relaxed)) {
      for (float& sample : block) sample = std::normal_distribution<float>(0, 0.1F)(random);
      denoiser.process(block, block);
    }
  });

  // Until the audio thread has been seen to publish 200 new readings.
  double last_dbfs = -200;
  for (int readings = 0; readings < 200;) {
    denoiser.set_max_attenuation_db(readings % 30);
    const double dbfs = denoiser.levels(1).noise_dbfs;
    readings += dbfs != last_dbfs ? 1 : 0;
    last_dbfs = dbfs;
  }
  running = false;
  audio.join();
  return std::abs(last_dbfs + 20) < 2 ? EXIT_SUCCESS : EXIT_FAILURE;
}
