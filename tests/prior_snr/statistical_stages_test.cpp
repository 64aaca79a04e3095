#include <numbers>

#include "support/catch.hpp"
#include "support/signals.hpp"

namespace quell::test {
namespace {

// The statistical method's stages, on frames that are set by hand. The noise PSD is 1 unless a test says otherwise.

struct HandMadeFrame {
  FrameLayout layout{{.sample_rate = rate}};
  FrameStorage<double> storage{layout};
  Frame<double>& frame = storage.frame();
};

TEST_CASE("Cepstral smoothing takes a new envelope and new harmonics at once, but not a lone peak") {
  HandMadeFrame hand;
  Frame<double>& frame = hand.frame;
  CepstralSnr<double> estimator(hand.layout, {.oversubtraction = 1, .pitch_boost = 0});
  const auto snr_db_after = [&](const Eigen::ArrayXd& snr) {
    estimator.reset();
    for (int i = 0; i < 13; ++i) {
      frame.periodogram = 1 + (i < 10 ? Eigen::ArrayXd::Constant(257, 10) : snr);
      estimator.process(frame);
    }
    return Eigen::ArrayXd(10 * frame.prior_snr.log10());
  };
  const Eigen::ArrayXd bin = Eigen::ArrayXd::LinSpaced(257, 0, 256);
  const auto ripple = [&](double period) { return Eigen::ArrayXd(10 * (2.3 * (6.2832 * bin / period).cos()).exp()); };

  const Eigen::ArrayXd envelope = snr_db_after(ripple(64));
  CHECK(envelope[64] == within(1, 20));
  CHECK(envelope[96] == within(1, 0));
  const Eigen::ArrayXd harmonics = snr_db_after(ripple(4));  // 125 Hz apart
  CHECK(harmonics[40] - harmonics[42] > 15);
  CHECK(snr_db_after((bin == 50).select(1000, Eigen::ArrayXd::Constant(257, 10)))[50] < 18);
}

TEST_CASE("Musical-noise control trusts a wide rise, and not a lone peak of the same height") {
  HandMadeFrame hand;
  hand.frame.periodogram[60] = 8;
  hand.frame.periodogram.segment(150, 80) = 8;
  MusicalNoiseControl<double>(hand.layout, {.strength = 1, .least_support = 0.1, .cap_db = 20}).process(hand.frame);
  CHECK(hand.frame.prior_snr[190] == within(1e-6, 0.1 + std::log2(4.5)));
  CHECK(hand.frame.prior_snr[110] == within(1e-6, 0.1));
  CHECK(hand.frame.prior_snr[60] < 0.25);
}

TEST_CASE("The speech-spectrum prior favours the bins where the noise is weak for speech") {
  HandMadeFrame hand;
  hand.frame.noise_psd[200] = 0.01;
  SpeechSpectrumPrior<double>(hand.layout, {.strength = 0.5, .high_db_per_octave = 6}).process(hand.frame);
  const auto db = [&](Index bin) { return power_to_db(hand.frame.prior_snr[bin]); };
  CHECK(db(200) - db(201) == within(0.05, 10));
  CHECK(db(120) - db(240) == within(0.1, 3));
}

TEST_CASE("The recent-speech prior favours a bin that has held speech, once that speech has stopped") {
  HandMadeFrame hand;
  RecentSpeechPrior<double> prior(hand.layout, {.memory_ms = 160, .habit_weight = 1, .last_frame_weight = -1});
  const auto snr_after = [&](double enhanced_power, int frames) {
    hand.frame.enhanced_power[30] = enhanced_power;
    for (int i = 0; i < frames; ++i) {
      hand.frame.prior_snr = 1;
      prior.process(hand.frame);
    }
    return hand.frame.prior_snr[30];
  };
  CHECK(snr_after(3, 200) == within(1e-3, 1));
  CHECK(snr_after(0, 10) == within(1e-3, std::exp2(2 / std::numbers::e)));
}

TEST_CASE("The parametric gain holds the Wiener gain and power subtraction") {
  HandMadeFrame hand;
  hand.frame.prior_snr = Eigen::ArrayXd::LinSpaced(257, -8, 8).exp();
  const double p = GENERATE(1.0, 0.5);
  ParametricGain<double>(hand.layout,
                         {.prior_exponent = 1, .posterior_exponent = 0, .offset_db = 0, .gain_exponent = p})
      .process(hand.frame);
  CHECK((hand.frame.gain - (hand.frame.prior_snr / (1 + hand.frame.prior_snr)).pow(p)).abs().maxCoeff() < 1e-9);
}

TEST_CASE("The pause gate closes at its rate, and opens at once") {
  HandMadeFrame hand;
  PauseGate<double> gate(hand.layout, {.depth_db = 20, .speech_share = 0.1, .close_db_per_s = 125});
  const auto gain_db_after = [&](double probability, int frames) {
    hand.frame.speech_probability = probability;
    for (int i = 0; i < frames; ++i) {
      hand.frame.gain = 1;
      gate.process(hand.frame);
    }
    return 20 * std::log10(hand.frame.gain[9]);
  };
  CHECK(gain_db_after(0.01, 5) == Approx(-10));
  CHECK(gain_db_after(0.01, 50) == Approx(-20));
  CHECK(gain_db_after(0.9, 1) == 0);
  CHECK(gain_db_after(0.01, 10) == 0);
}

TEST_CASE("The clean-speech guard raises the floor with the SNR") {
  HandMadeFrame hand;
  CleanSpeechGuard<double> guard(hand.layout, {.clean_snr_db = 40, .slope = 2});
  for (const auto& [snr_db, floor_db] : {std::pair{30.0, -20.0}, {35, -10}, {50, 0}}) {
    hand.frame.periodogram = db_to_power(snr_db);
    for (int i = 0; i < 5; ++i) {
      hand.frame.gain = 0;
      guard.process(hand.frame);
    }
    CHECK(20 * std::log10(hand.frame.gain[50]) == within(0.01, floor_db));
  }
}

TEST_CASE("The clean-speech guard can spare only what is faint beside the talker") {
  HandMadeFrame hand;
  CleanSpeechGuard<double> guard(hand.layout, {.clean_snr_db = 40, .slope = 1, .only_faint_sounds = true});
  const auto floor_db_at = [&](double level_db, int frames) {
    hand.frame.periodogram = db_to_power(level_db);
    for (int i = 0; i < frames; ++i) {
      hand.frame.gain = 0;
      guard.process(hand.frame);
    }
    return 20 * std::log10(hand.frame.gain[50]);
  };
  CHECK(floor_db_at(50, 100) == within(0.1, -40));
  CHECK(floor_db_at(40, 1) == within(0.1, -30));
  CHECK(floor_db_at(8, 1) == within(0.1, 0));
}

}  // namespace
}  // namespace quell::test
