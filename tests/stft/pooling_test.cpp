#include "support/catch.hpp"
#include "support/signals.hpp"

namespace quell::test {
namespace {

FrameLayout pooled_layout(int sample_rate) { return FrameLayout({.sample_rate = sample_rate, .pool_highs = true}); }

/// The first of the spectrum's bins that a bin stands for.
Index first_in_spectrum(const FrameLayout& layout, Index bin) {
  return bin + std::max<Index>(bin - layout.fine_bins(), 0) * (FrameLayout::pool_size - 1);
}

TEST_CASE("Pools cover the spectrum above 7 to 8 kHz, and their frequencies are right") {
  const int sample_rate = GENERATE(22050, 32000, 44100, 48000, 384000);
  const FrameLayout layout = pooled_layout(sample_rate);
  CHECK(layout.fine_bins() == 256);
  CHECK(first_in_spectrum(layout, layout.bins()) == layout.spectrum_bins() - 1);
  CHECK(layout.bins_up_to(unlimited) == layout.bins());
  for (const Index bin : {Index{0}, Index{255}, Index{256}, Index{257}, layout.bins() - 1}) {
    const Index ends = first_in_spectrum(layout, bin) + first_in_spectrum(layout, bin + 1) - 1;
    CHECK(layout.frequency_hz(bin) == within(1e-6, 0.5 * static_cast<double>(ends) * layout.bin_width_hz()));
    CHECK(layout.bins_up_to(layout.frequency_hz(bin) + 1) == bin + 1);
  }
}

TEST_CASE("Up to 16 kHz there is nothing to pool") {
  const int sample_rate = GENERATE(4000, 8000, 11025, 16000);
  CHECK(pooled_layout(sample_rate) == FrameLayout({.sample_rate = sample_rate}));
}

TEMPLATE_TEST_CASE("A pooled bin holds the mean power of its run, and gives the run its gain", "", float, double) {
  const int sample_rate = GENERATE(22050, 48000, 96000);
  const FrameLayout pooled = pooled_layout(sample_rate);
  const FrameLayout fine({.sample_rate = sample_rate});
  const Signal noise = white_noise(0.1, 0.1, 1, sample_rate) + tone(0.1, 9000, 0.2, sample_rate);
  const auto gain_of = [](Index bin) { return static_cast<TestType>(bin % 7) / 7; };

  std::vector<Eigen::Array<TestType, Eigen::Dynamic, 1>> powers;
  const auto on_fine = [&](Frame<TestType>& frame) {
    powers.emplace_back(frame.periodogram);
    for (Index bin = 0; bin < pooled.bins(); ++bin)
      frame.gain.tail(fine.bins() - first_in_spectrum(pooled, bin)) = gain_of(bin);
  };
  std::size_t frames = 0;
  double worst = 0;
  const auto on_pooled = [&](Frame<TestType>& frame) {
    const auto& power = powers.at(frames++);
    for (Index bin = 0; bin < pooled.bins(); ++bin) {
      const Index first = first_in_spectrum(pooled, bin);
      const double expected = power.segment(first, first_in_spectrum(pooled, bin + 1) - first).mean();
      worst = std::max(worst, std::abs(frame.periodogram[bin] / expected - 1));
      frame.gain[bin] = gain_of(bin);
    }
    CHECK(mean_over_spectrum(pooled, frame.periodogram) / power.head(fine.bins() - 1).mean() == within(1e-4, 1));
  };
  const auto output = [&](const FrameLayout& layout, auto function) {
    std::vector<TestType> audio(noise.begin(), noise.end());
    Stream(layout, Tap<TestType, decltype(function)>{function}).process(audio, audio);
    return Signal(audio.begin(), audio.end());
  };
  const Signal expected = output(fine, on_fine);
  CHECK(power_db(output(pooled, on_pooled) - expected) < power_db(expected) - 120);
  CHECK(frames == 5);
  CHECK(worst < 1e-4);
}

}  // namespace
}  // namespace quell::test
