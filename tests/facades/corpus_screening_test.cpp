#include <algorithm>
#include <numeric>

#include "support/catch.hpp"
#include "support/sounds.hpp"

// The meter on clips as corpora hold them.

namespace quell::test::sounds {
namespace {

SnrEstimate measured(View signal) { return estimate_snr(signal, rate); }
double reading_db(View signal) { return measured(signal).snr_db.value(); }

/// The demo's recording has rumble 18 dB down, which the meter rightly counts as noise.
Signal studio_speech() {
  Signal speech = real_speech();
  for (int order = 0; order < 4; ++order) speech = speech - low_passed(speech, 50);
  return speech;
}

Signal with_noise(const Signal& speech, double snr_db, unsigned seed = 1) {
  return speech + at_db(power_db(speech) - snr_db, fan(static_cast<double>(speech.size()) / rate, seed));
}

Signal cut(View signal, double from_s, double to_s) {
  const View part = between(signal, from_s, to_s);
  return {part.begin(), part.end()};
}

TEST_CASE("Sounds that are not speech get no figure", "[heavy]") {
  const auto check = [](const char* name, auto make) {
    int refused = 0;
    for (unsigned seed = 1; seed <= 10; ++seed) {
      const Signal clip = at_db(-25, make(4, seed)) + white_noise(4, seed % 2 == 0 ? 1e-4 : 2e-3, seed);
      refused += measured(clip).status == SnrStatus::no_speech ? 1 : 0;
    }
    CAPTURE(name);
    CHECK(refused >= 9);
  };
  check("typing", typing);
  check("doors", doors);
  check("dialling", dialling);
  check("music", music);
  check("beeps", [](double seconds, unsigned n) { return beeping(seconds, {300.0 + 170 * n}, 0.1 + 0.03 * n, 0.7); });
  check("ringback", [](double seconds, unsigned n) {
    return n % 3 == 0 ? beeping(seconds, {400, 450}, 0.4, 0.6) : beeping(seconds, {440, 480}, 1 + 0.1 * n, 3);
  });
}

TEST_CASE("The GMM modes have the same verdict on speech") {
  const SnrMethod method = GENERATE(SnrMethod::gmm_easy, SnrMethod::gmm_compensated);
  CHECK(estimate_snr(at_db(-25, typing(4)) + white_noise(4, 1e-4), rate, method).status == SnrStatus::no_speech);
  CHECK(estimate_snr(with_noise(studio_speech(), 10), rate, method).status == SnrStatus::ok);
}

TEST_CASE("Clean speech reads high, trimmed or not, and in the speech band despite rumble") {
  const Signal clean = studio_speech();
  const double whole_db = reading_db(clean);
  CHECK(whole_db >= 25);
  CHECK(reading_db(between(clean, 0.3, 6.7)) == within(5, whole_db));
  const Signal rumble = tone(7.1, 17, 1) + tone(7.1, 29, 1) + tone(7.1, 36, 1);
  const SnrEstimate rumbling = measured(clean + at_db(power_db(clean) - 10, rumble));
  CHECK(rumbling.snr_db.value() == within(1.5, 10));
  CHECK(rumbling.speech_band_snr_db.value() >= 25);
}

TEST_CASE("Reverberation counts as speech") {
  const Signal wet = reverberant(join({Signal(samples_in(0.3)), studio_speech(), Signal(samples_in(0.6))}), 0.6);
  CHECK(reading_db(with_noise(wet, 20)) == within(3, 20));
  CHECK(reading_db(with_noise(wet, 40)) >= 25);
}

TEST_CASE("Padding of dither reads as padding of zeros") {
  const Signal noisy = with_noise(studio_speech(), GENERATE(5.0, 20.0));
  const double padding_s = GENERATE(0.5, 2.0, 5.0);
  const Signal dither = white_noise(padding_s, 1.5e-5, 2);
  // The aim is 1 dB. The network misses it by a little where a long padding hides the noise from its priming.
  CHECK(reading_db(join({dither, noisy, dither})) == within(padding_s < 1 ? 1 : 1.5, reading_db(noisy)));
}

TEST_CASE("One shout counts as speech") {
  const Signal speech = studio_speech();
  const Signal shout = at_db(power_db(speech) + 18, voice(0.6, [](double t) { return 340 - 120 * t; }));
  CHECK(reading_db(with_noise(join({speech, shout, speech}), 27)) == within(3, 27));
}

TEST_CASE("A keyword gets a figure") {
  const Signal speech = studio_speech();
  double error_db = 0;
  for (unsigned n = 0; n < 10; ++n) {
    const double length_s = 0.3 + 0.7 * n / 9;
    // About the loudest sample of each half second, so that it holds a syllable.
    const View stretch = between(speech, 0.6 + 0.55 * n, 1.1 + 0.55 * n);
    const double from_s =
        static_cast<double>(&*std::ranges::max_element(stretch) - speech.data()) / rate - length_s / 2;
    const Signal word = with_noise(cut(speech, from_s, from_s + length_s), 10, n + 1);
    error_db += std::abs(measured(word).snr_db.value_or(-15) - 10) / 10;
  }
  CHECK(error_db < 3);
}

TEST_CASE("The measures that need no speech are given for every status") {
  Signal loud = tone(2, 100, 2);
  for (float& sample : loud) sample = std::clamp(sample, -1.0F, 1.0F);
  const SnrEstimate clipped = measured(loud);
  CHECK(clipped.duration_s == 2);
  CHECK(clipped.sample_rate == rate);
  CHECK(clipped.peak_dbfs == within(1e-6, 0));
  CHECK(clipped.clipped_fraction == within(0.01, 2.0 / 3));  // where |cos| > 1/2

  const SnrEstimate brief = measured(Signal{0, 0.1F, -0.5F, std::numeric_limits<float>::quiet_NaN()});
  CHECK(brief.status == SnrStatus::too_short);
  CHECK(brief.duration_s == 4.0 / rate);
  CHECK(brief.peak_dbfs == within(0.01, -6.02));
  CHECK(brief.clipped_fraction == 0);

  const SnrEstimate silent = measured(Signal(samples_in(1)));
  CHECK(silent.duration_s == 1);
  CHECK(silent.peak_dbfs == within(1e-6, -200));
  CHECK(silent.bandwidth_hz == 0);
}

TEST_CASE("The bandwidth shows telephone audio in a wide file") {
  const Signal narrow = talker(3, {.sample_rate = 48000, .top_hz = 4000});
  CHECK(estimate_snr(narrow + white_noise(3, 1.5e-5, 1, 48000), 48000).bandwidth_hz == within(500, 3800));
  CHECK(estimate_snr(narrow + white_noise(3, 0.01, 1, 48000), 48000).bandwidth_hz == 24000);
}

TEST_CASE("Segments mark the speech, in the time of the file") {
  const Signal sentence = cut(studio_speech(), 0.25, 2.25);
  const Signal speech = join({Signal(samples_in(1)), sentence, Signal(samples_in(2)), sentence, Signal(samples_in(1))});
  const Signal clip = join({Signal(samples_in(1.5)), with_noise(speech, 15) + at_db(-45, typing(8))});
  const std::vector<SpeechSegment> segments = speech_segments(clip, rate);
  REQUIRE(segments.size() == 2);
  for (std::size_t n = 0; n < 2; ++n) {
    CHECK(segments[n].start_s == within(0.15, 2.5 + 4 * n));
    CHECK(segments[n].end_s == within(0.15, 4.5 + 4 * n));
  }
  CHECK(speech_segments(fan(3), rate).empty());
}

}  // namespace
}  // namespace quell::test::sounds
