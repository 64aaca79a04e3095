#include <complex>
#include <numbers>

#include "support/catch.hpp"
#include "support/signals.hpp"

namespace quell::test {
namespace {

TEMPLATE_TEST_CASE("The FFT is the DFT, and its inverse undoes it", "", float, double) {
  const Index size = GENERATE(128, 256, 384, 512, 768, 1024, 1536, 3072);
  CAPTURE(size);
  const Signal input = white_noise(1, 1);
  PaddedArray<TestType> samples(size);
  PaddedArray<TestType> real(size / 2 + 1);
  PaddedArray<TestType> imag(size / 2 + 1);
  std::copy_n(input.begin(), size, samples.data());
  const detail::RealFft<TestType> fft(size);
  const double tolerance = 100 * std::sqrt(size) * std::numeric_limits<TestType>::epsilon();

  fft.forward(samples.data(), {real.data(), imag.data()});
  for (Index bin = 0; bin <= size / 2; bin += bin < 40 || bin > size / 2 - 40 ? 1 : 7) {
    std::complex<double> sum = 0;
    for (Index n = 0; n < size; ++n) {
      const double turns = static_cast<double>(bin * n % size) / static_cast<double>(size);
      sum += double{input.data()[n]} * std::polar(1.0, -2 * std::numbers::pi * turns);
    }
    REQUIRE(std::abs(sum - std::complex<double>(real[bin], imag[bin])) < tolerance);
  }

  fft.inverse({real.data(), imag.data()}, samples.data());
  for (Index n = 0; n < size; ++n) {
    REQUIRE(2 * samples[n] / static_cast<TestType>(size) == within(tolerance / 100, input.data()[n]));
  }
}

TEST_CASE("An FFT is padded by at most half") {
  for (Index samples = 256; samples < 20000; samples += 37) {
    CHECK(detail::fft_size_for(samples) >= samples);
    CHECK(detail::fft_size_for(samples) <= samples * 3 / 2);
  }
}

}  // namespace
}  // namespace quell::test
