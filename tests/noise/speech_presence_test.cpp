#include "support/catch.hpp"
#include "support/signals.hpp"

namespace quell::test {
namespace {

TEST_CASE("Speech-presence tracking reads steady noise rightly, at any hop, with speech over it or not") {
  const bool low_latency = GENERATE(false, true);
  const double speech_gain = GENERATE(0.0, 1.0);
  CAPTURE(low_latency, speech_gain);
  const FrameLayout layout = frame_layout({.sample_rate = rate, .low_latency = low_latency});
  SpeechPresenceNoise<float> tracker(layout);
  double sum = 0;
  double frames = 0;
  run_frames(layout, speech_gain * talker(6) + white_noise(6, 0.01), tracker, [&](const Frame<float>& frame) {
    sum += frame.noise_psd.mean();
    ++frames;
  });
  CHECK(power_to_db(sum / frames) == within(speech_gain > 0 ? 2.5 : 1, -40));
}

TEST_CASE("The speech probability is high in a new tone's bin, and low elsewhere") {
  const FrameLayout layout({.sample_rate = rate});
  SpeechPresenceNoise<float> tracker(layout);
  Eigen::ArrayXf last;
  run_frames(layout, join({Signal(samples_in(1)), tone(0.1, 1000, 0.1)}) + white_noise(1.1, 0.01), tracker,
             [&](const Frame<float>& frame) { last = frame.speech_probability; });
  CHECK(last[32] > 0.99);
  CHECK(last.tail(150).mean() < 0.35);
}

}  // namespace
}  // namespace quell::test
