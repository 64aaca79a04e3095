#include "support/catch.hpp"
#include "support/signals.hpp"

namespace quell::test {
namespace {

/// The seconds of a signal that its stages would not see.
double seconds_withheld(View signal, int sample_rate = rate) {
  const FrameLayout layout({.sample_rate = sample_rate, .pool_highs = true});
  const auto frames_seen = [&](bool skip) {
    int frames = 0;
    Analyzer<float>(layout, {.skip_near_silence = skip}).push(signal, [&](const Frame<float>&) { ++frames; });
    return frames;
  };
  return (frames_seen(false) - frames_seen(true)) * layout.hop_ms() / 1000;
}

TEST_CASE("A dip under a steady floor is withheld for as long as it lasts, at any level and rate") {
  const int sample_rate = GENERATE(4000, 16000, 44100);
  const double level = GENERATE(1e-6, 1e3);
  const Signal noise = white_noise(1, level, 1, sample_rate);
  CHECK(seconds_withheld(join({noise, white_noise(20, level / 20, 2, sample_rate), noise}), sample_rate) ==
        within(0.05, 20));
}

TEST_CASE("Speech, steady noise and held notes are not withheld") {
  CHECK(seconds_withheld(real_speech()) == 0);
  CHECK(seconds_withheld(talker(20) + white_noise(20, GENERATE(1e-4, 0.03))) == 0);
  Signal note = white_noise(2, 1e-4);
  for (int harmonic = 1; harmonic < 30; ++harmonic) note = note + tone(2, 180 * harmonic, 0.02);
  CHECK(seconds_withheld(join({note, 0.05 * note})) == 0);
}

TEST_CASE("When everything gets quieter, the lower floor is believed as soon as something is heard on it") {
  const double pause_s = GENERATE(0.0, 1.0);
  const Signal quiet = 0.02 * (talker(3, {.lead_s = pause_s}) + white_noise(3, 0.015, 2));
  CHECK(seconds_withheld(join({white_noise(2, 0.015), quiet})) < pause_s + 0.2);
}

TEST_CASE("A floor that is only a little lower is soon believed") {
  CHECK(seconds_withheld(join({white_noise(2, 0.02), white_noise(3, 0.01, 2)})) < 0.4);
}

}  // namespace
}  // namespace quell::test
