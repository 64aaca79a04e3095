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
  CHECK(frames.gain(20) == 0);
}

TEST_CASE("The onset guard passes nothing amid changing noise") {
  GuardedFrames frames;
  frames.hold(1, 1);
  frames.hold(0.2, 2);
  CHECK(frames.gain(20) == 0);
}

TEST_CASE("The onset guard takes no single bin for a sound") {
  GuardedFrames frames;
  frames.storage.frame().noise_psd[256] = 1e-3;
  frames.hold(0.1, 1);
  CHECK(frames.gain(1) == 0);
  CHECK(frames.gain(20) > 0);
}

TEST_CASE("The onset guard rests after a sound that no speech followed") {
  GuardedFrames frames;
  const auto onset_after = [&](double calm_s, double speech_probability) {
    frames.hold(calm_s, 1);
    const double gain = frames.gain(20);
    frames.hold(0.2, 20, speech_probability);
    return gain;
  };
  CHECK(onset_after(1, 1) > 0);
  CHECK(onset_after(1, 0) > 0);
  CHECK(onset_after(6, 0) == 0);
  CHECK(onset_after(6, 0) == 0);
  CHECK(onset_after(11, 0) > 0);
  frames.guard.reset();
  CHECK(onset_after(1, 0) > 0);
}

}  // namespace
}  // namespace quell::test
