// Runs the method that its arguments name, at their rate, on 16 s of syllables in noise, for test_instructions.py to
// count instructions.

#include <algorithm>
#include <quell/quell.hpp>
#include <string>

#include "test_signal.hpp"

extern "C" [[gnu::noinline]] void counted(quell::Denoiser<float>* denoiser, quell::SnrMeter<float>& meter,
                                          std::span<float> block) {
  if (denoiser != nullptr) {
    denoiser->process(block, block);
  } else {
    meter.push(block);
  }
}

int main(int argc, char** argv) {
  if (argc != 3) return 2;
  const int rate = std::stoi(argv[2]);
  std::optional<quell::Denoiser<float>> denoiser;
  for (const auto& [name, method] : quell::method_names) {
    if (name == argv[1]) denoiser.emplace(quell::DenoiserOptions{.sample_rate = rate, .method = method});
  }
  quell::SnrMeter<float> meter({.sample_rate = rate});
  const std::vector<float> signal = TestSignal().noisy;
  std::size_t at = 0;
  std::vector<float> block(static_cast<std::size_t>(rate / 100));
  for (int i = 0; i < 1600; ++i) {
    for (float& sample : block) sample = signal[at++ % signal.size()];
    counted(denoiser ? &*denoiser : nullptr, meter, block);
  }
}
