#include "support/catch.hpp"
#include "support/signals.hpp"

namespace quell::test {
namespace {

/// Feeds the guard frames over a noise PSD of 1, whose gain an estimator has set to 0.
struct GuardedFrames {
  FrameLayout layout{{.sample_rate = rate}};
  FrameStorage<double> storage{layout};
  OnsetGuard<double> guard{layout};

  double gain(double power, double speech_probability = 0) {
    Frame<double>& frame = storage.frame();
    frame.periodogram = power;
    frame.is_steady_noise = power == 1;
    frame.speech_probability = speech_probability;
    frame.gain = 0;
    guard.process(frame);
    return frame.gain[50];
  }

  void hold(double seconds, double power, double speech_probability = 0) {
    for (Index i = 0; i < layout.frames_in(1000 * seconds); ++i) gain(power, speech_probability);
  }
};

TEST_CASE("The onset guard passes the first instant of a sound, but not of a bang") {
  GuardedFrames frames;
  frames.hold(1, 1);
  CHECK(frames.gain(1) == 0);
  CHECK(frames.gain(20) == Approx(0.9));
  CHECK(frames.gain(30000) == within(1e-3, 0.01));
  CHECK(frames.gain(30000, 0.5) > 0.99);
  frames.hold(0.064, 30000);
  CHECK(frames.gain(30000) == 0);
}

TEST_CASE("Amid changing noise, the onset guard asks for a larger rise") {
  GuardedFrames frames;
  frames.hold(1, 1);
  frames.hold(0.2, 1.1);
  CHECK(frames.gain(3) == 0);
  CHECK(frames.gain(20) > 0);
  frames.hold(10, 1);
  CHECK(frames.gain(3) > 0);
}

TEST_CASE("The onset guard takes no dip of the noise at half the rate for a sound") {
  GuardedFrames frames;
  frames.hold(1, 1);
  frames.storage.frame().noise_psd[256] = 1e-5;
  frames.storage.frame().noise_psd[50] = 0.25;
  CHECK(frames.gain(1) == 0);
}

TEST_CASE("The onset guard remembers a sound that no speech followed") {
  GuardedFrames frames;
  const auto onset_after = [&](double calm_s, double power, double speech_probability) {
    frames.hold(calm_s, 1);
    const double gain = frames.gain(power);
    frames.hold(0.2, 1e4 * speech_probability + power, speech_probability);
    return gain;
  };
  CHECK(onset_after(1, 20, 1) > 0);
  CHECK(onset_after(1, 20, 0) > 0);
  CHECK(onset_after(1, 20, 0) == 0);
  CHECK(onset_after(1, 80, 0) > 0);
  CHECK(onset_after(12, 20, 0) > 0);
  CHECK(onset_after(1, 1e7, 0) > 0);
  CHECK(onset_after(1, 1e7, 0) == 0);
  frames.guard.reset();
  CHECK(onset_after(1, 20, 0) > 0);
}

TEST_CASE("The onset guard holds back what is too loud for this talker's consonants") {
  GuardedFrames frames;
  frames.hold(0.2, 2000, 1);
  frames.hold(1, 1);
  CHECK(frames.gain(15) > 0.8);
  CHECK(frames.gain(200) == within(0.01, 0.1));
}

}  // namespace
}  // namespace quell::test
