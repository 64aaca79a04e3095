// The demo's job on the headers, or with THROUGH_C on the C library: denoises noisy.f32 into clean.f32, and prints its
// SNR and the microseconds that a live denoiser takes for a second of it.

#ifdef _WIN32
#include <windows.h>
#endif

#include <chrono>
#include <cstdio>
#include <memory>
#include <vector>

#ifdef _WIN32
// Microsoft's <windows.h> defines these. MinGW's does so only for C, though it does define `near` and `far`.
#define min(a, b) (((a) < (b)) ? (a) : (b))
#define max(a, b) (((a) > (b)) ? (a) : (b))
#endif

constexpr int rate = 16000;

#ifdef THROUGH_C
#include <quell/quell.h>

const quell_options options = quell_default_options(rate);

std::vector<float> denoise(std::vector<float> samples) {
  if (quell_denoise(&options, samples.data(), samples.data(), samples.size()) != QUELL_OK) samples.clear();
  return samples;
}

double snr_db(const std::vector<float>& samples) {
  quell_snr_estimate estimate{};
  estimate.size = sizeof estimate;
  quell_estimate_snr(samples.data(), samples.size(), rate, &estimate);
  return estimate.snr_db;
}

void run_live(std::vector<float>& samples) {
  quell_denoiser* denoiser = nullptr;
  quell_denoiser_create(&options, &denoiser);
  quell_denoiser_process(denoiser, samples.data(), samples.data(), samples.size());
  quell_denoiser_destroy(denoiser);
}
#else
#include <quell/quell.hpp>

std::vector<float> denoise(const std::vector<float>& samples) { return quell::denoise(samples, {.sample_rate = rate}); }

double snr_db(const std::vector<float>& samples) { return quell::estimate_snr(samples, rate).snr_db.value_or(0); }

void run_live(std::vector<float>& samples) { quell::Denoiser<float>({.sample_rate = rate}).process(samples, samples); }
#endif

int main() {
  using File = std::unique_ptr<std::FILE, int (*)(std::FILE*)>;
  const File input(std::fopen("noisy.f32", "rb"), std::fclose);
  const File output(std::fopen("clean.f32", "wb"), std::fclose);
  if (!input || !output) return 1;
  std::vector<float> noisy(30 * rate);
  noisy.resize(std::fread(noisy.data(), sizeof(float), noisy.size(), input.get()));
  const std::vector<float> clean = denoise(noisy);
  std::fwrite(clean.data(), sizeof(float), clean.size(), output.get());

  double least_us = 1e30;
  for (int repeat = 0; repeat < 40; ++repeat) {
    std::vector<float> samples = noisy;
    const auto start = std::chrono::steady_clock::now();
    run_live(samples);
    const std::chrono::duration<double, std::micro> time = std::chrono::steady_clock::now() - start;
    if (time.count() < least_us) least_us = time.count();
  }
  std::printf("%f %f\n", snr_db(noisy), least_us * rate / static_cast<double>(noisy.size()));
}
