#include <numbers>

#include "support/catch.hpp"
#include "support/signals.hpp"

namespace quell::test {
namespace {

const DenoiserOptions steady{.sample_rate = rate, .method = Method::steady};

enum class Piece { melody, chord, whistle, birdsong };

/// Eight seconds, at -20 dBFS.
Signal piece_of(Piece piece) {
  Signal sound(samples_in(8));
  if (piece == Piece::chord) sound = tone(8, 220, 1) + tone(8, 277, 1) + tone(8, 330, 1);
  if (piece == Piece::whistle) sound = tone(8, 1500, 1);
  for (std::size_t i = 0; i < sound.size(); ++i) {
    const double t = static_cast<double>(i) / rate;
    const double since_note = std::fmod(t, 0.25);
    const auto wave = [&](double cycles) { return std::sin(2 * std::numbers::pi * cycles); };
    if (piece == Piece::birdsong && since_note < 0.12)
      sound[i] = static_cast<float>(wave(since_note / 0.24) * wave(since_note * (3000 + 12000 * since_note)));
    if (piece != Piece::melody) continue;
    const double hz = 110 * std::exp2(std::fmod(7 * std::floor(4 * t), 29) / 12);
    for (int n = 1; n <= 8; ++n)
      sound[i] += static_cast<float>(std::exp(-8 * since_note) * wave(n * hz * since_note) / n);
  }
  return db_to_amplitude(-20 - power_db(sound)) * sound;
}

Signal hiss(double seconds, unsigned seed = 1) { return white_noise(seconds, db_to_amplitude(-45), seed); }

TEST_CASE("The steady method removes a hiss and keeps any music, with a noise sample or without") {
  const Piece piece = GENERATE(Piece::melody, Piece::chord, Piece::whistle, Piece::birdsong);
  const Signal clean = join({piece_of(piece), Signal(samples_in(1.5))});
  const Signal noisy = clean + hiss(9.5);
  const auto check = [&](const Signal& output) {
    CHECK(drop_db(noisy, output, 8.2, 9.4) >= 15);
    CHECK(drop_db(clean, output, 0, 8) == within(0.3, 0));
    CHECK(si_sdr_db(clean, output) > si_sdr_db(clean, noisy));
    CHECK(log_kurtosis_ratio(between(noisy, 8.2, 9.4), between(output, 8.2, 9.4)) <= 0.3);
  };
  CAPTURE(piece);
  check(denoise(noisy, steady));
  check(denoise(noisy, steady, hiss(0.5, 2)));
  check(denoise(noisy, {.sample_rate = rate, .method = Method::steady, .causal = true}, hiss(0.5, 2)));
}

TEST_CASE("A steady stream without a sample touches nothing until it has heard the noise alone") {
  const Signal chord = piece_of(Piece::chord);
  const Signal noisy = join({piece_of(Piece::melody), Signal(samples_in(1.5)), chord}) + hiss(17.5);
  const Signal output = live(noisy, steady);
  CHECK(si_sdr_db(between(noisy, 0, 7.5), between(output, 0, 7.5)) > 60);
  CHECK(drop_db(noisy, output, 8.8, 9.4) >= 15);
  CHECK(si_sdr_db(chord, between(output, 9.5, 17.5)) > 33);
}

TEST_CASE("A noise sample is held under louder noise, such as applause, until a reset") {
  Denoiser<float> denoiser(steady);
  denoiser.prime(hiss(0.5));
  const auto drop_of = [&](const Signal& input) {
    Signal output(input.size());
    denoiser.process(input, output);
    return drop_db(input, output, 3, 4);
  };
  CHECK(drop_of(30 * hiss(4, 2)) == within(0.1, 0));
  CHECK(drop_of(6 * hiss(4, 3)) == within(0.5, 0));  // a quieter passage is no gap
  CHECK(drop_of(hiss(4, 4)) > 20);
  denoiser.reset();
  CHECK(drop_of(30 * hiss(4, 2)) > 20);
}

TEST_CASE("The fit finds each bin's noise, whatever fades, gaps and tones lie around it") {
  Signal noise = hiss(12) + tone(12, 1000, 0.01);
  for (std::size_t i = 0; i < samples_in(0.5); ++i) noise[i] *= static_cast<float>(i) / 8000;
  const Signal recording = join({noise + piece_of(Piece::whistle), 0.01 * hiss(2, 2)});
  const Denoiser<float> denoiser = [&] {
    Denoiser<float> fitted = prepared_denoiser<float>(recording, steady);
    Signal block = hiss(0.1);
    fitted.process(block, block);
    return fitted;
  }();
  const Bins<float>& psd = denoiser.frame().noise_psd;
  CHECK(power_to_db(psd.segment(60, 190).mean()) == within(0.5, -45));
  CHECK(power_to_db(psd[48]) == within(2, -45));  // the whistle pauses, and is no noise
  CHECK(power_to_db(psd[32]) > -25);              // the whine never does
}

TEST_CASE("A chain of one's own does not hold a recording's opening as its noise") {
  const FrameLayout layout = frame_layout(steady);
  const Signal noisy = piece_of(Piece::melody) + hiss(8);
  const Signal output = denoise(noisy, Stream(layout, steady_chain(layout, HeldNoise<float>(layout))));
  CHECK(drop_db(noisy, output, 0, 8) == within(0.1, 0));
}

TEST_CASE("The steady method refuses a noise sample that is too short to tell anything") {
  CHECK_THROWS_AS(denoise(hiss(1), steady, hiss(0.02)), std::invalid_argument);
}

}  // namespace
}  // namespace quell::test
