#include <numeric>

#include "support/catch.hpp"
#include "support/signals.hpp"

namespace quell::test {
namespace {

template <class T>
struct PassThrough {
  using Scalar = T;
  void process(Frame<T>& /*frame*/) noexcept {}
  void reset() noexcept {}
};

TEMPLATE_TEST_CASE("Analysis and synthesis reconstruct exactly, at the reported latency", "", float, double) {
  const int sample_rate = GENERATE(4000, 11025, 44100, 384000);
  const auto window = GENERATE(Window::sqrt_hann, Window::hann, Window::hamming, Window::low_latency);
  const double overlap = GENERATE(0.5, 0.7, 0.875);
  CAPTURE(sample_rate, window, overlap);
  const FrameLayout layout({.sample_rate = sample_rate, .overlap = overlap, .window = window});
  Stream stream(layout, PassThrough<TestType>{});

  const Signal noise = white_noise(0.08, 0.3, 1, sample_rate);
  std::vector<TestType> audio(noise.begin(), noise.end());
  audio.resize(noise.size() + stream.latency_samples());
  stream.process(std::span(audio).first(noise.size()), audio);
  CHECK(stream.flush(std::span(audio).subspan(noise.size())) == stream.latency_samples());

  double worst = 0;
  for (std::size_t i = 0; i < audio.size(); ++i) {
    const double expected = i < stream.latency_samples() ? 0 : noise[i - stream.latency_samples()];
    worst = std::max(worst, std::abs(audio[i] - expected));
  }
  CHECK(worst < 100 * std::numeric_limits<TestType>::epsilon());
}

TEST_CASE("A window in ms is the same at every rate, and white noise reads as its variance") {
  const int sample_rate = GENERATE(8000, 22050, 48000);
  const auto window = GENERATE(Window::sqrt_hann, Window::hamming, Window::low_latency);
  const FrameLayout layout({.sample_rate = sample_rate, .window_ms = 20, .window = window});
  CHECK(1000.0 * static_cast<double>(layout.window_size()) / sample_rate == within(0.1, 20));

  double sum = 0;
  const auto frames = periodograms(layout, white_noise(4, 0.1, 1, sample_rate));
  for (const auto& frame : frames) sum += std::accumulate(frame.begin(), frame.end(), 0.0);
  CHECK(sum / static_cast<double>(std::ssize(frames) * layout.bins()) == within(3e-4, 0.01));
}

TEST_CASE("A frame that silence half fills reads at the level of its sound") {
  const FrameLayout layout({.sample_rate = rate});
  for (const auto& frame : periodograms(layout, join({white_noise(0.2, 1), Signal(3333), white_noise(0.2, 1)}))) {
    CHECK(std::accumulate(frame.begin(), frame.end(), 0.0) / 257 == within(0.45, 1));
  }
}

TEST_CASE("A frame knows its index and time") {
  Analyzer<float> analyzer(FrameLayout({.sample_rate = rate}));
  analyzer.push(join({Signal(2560), white_noise(0.16, 1)}), [](const Frame<float>&) {});
  CHECK(analyzer.frame().index == 19);
  CHECK(analyzer.frame().time_s == within(1e-9, 0.32));
}

TEST_CASE("Blocks of different sizes are never overrun") {
  Stream stream(FrameLayout({.sample_rate = rate}), PassThrough<float>{}, {.channels = 2});
  Signal output(9, 7);
  CHECK(stream.process(Signal(100, 1), output) == 4);
  CHECK(output.back() == 7);
  output.assign(9, 7);
  CHECK(stream.process(Signal(5, 1), output) == 2);
  CHECK(output == Signal{0, 0, 0, 0, 7, 7, 7, 7, 7});
}

TEST_CASE("Layouts and streams refuse what they cannot do") {
  const double nan = std::numeric_limits<double>::quiet_NaN();
  for (const double hz : {3999.0, 384001.0, -1.0, nan})
    CHECK_THROWS_AS(FrameLayout({.sample_rate = hz}), std::invalid_argument);
  CHECK_THROWS_AS(FrameLayout({.sample_rate = rate, .window_ms = nan}), std::invalid_argument);
  CHECK_THROWS_AS(FrameLayout({.sample_rate = rate, .overlap = 1}), std::invalid_argument);
  for (const int channels : {0, 65}) {
    CHECK_THROWS_AS(Stream(paper_layout(), PassThrough<float>{}, {.channels = channels}), std::invalid_argument);
  }
}

}  // namespace
}  // namespace quell::test
