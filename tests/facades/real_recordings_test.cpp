// What real recordings do to the noise under the speech: gaps, gates, fades and offsets. Each case holds for every
// method for speech, live and as a file.

#include <algorithm>

#include "support/catch.hpp"
#include "support/signals.hpp"

namespace quell::test {
namespace {

DenoiserOptions live_or_file() {
  return {.sample_rate = rate, .method = GENERATE(from_range(speech_methods)), .causal = GENERATE(true, false)};
}

Signal fan(double seconds, unsigned seed = 1) { return white_noise(seconds, 0.017, seed); }

template <class Gain>
Signal shaped(Signal signal, Gain gain_at) {
  for (std::size_t i = 0; i < signal.size(); ++i)
    signal[i] *= static_cast<float>(gain_at(static_cast<double>(i) / rate));
  return signal;
}

/// Sentences of 2 s at these levels, each after a second of pause, and a last pause.
Signal conversation(std::initializer_list<double> levels_dbfs) {
  Signal all(samples_in(1));
  unsigned seed = 0;
  for (const double level_dbfs : levels_dbfs) {
    const Signal words = talker(2, {.lead_s = 0, .seed = ++seed});
    all = join({all, db_to_amplitude(level_dbfs - power_db(words)) * words, Signal(samples_in(1))});
  }
  return all;
}

double pause_db(View signal, int after_sentence) {
  return power_db(between(signal, 3 * after_sentence + 0.3, 3 * after_sentence + 0.9));
}

enum class Filler { dither, a_law, codec, duck };

Signal gap_of(Filler filler, double seconds) {
  constexpr double step = 1.0 / 32768;
  if (filler == Filler::a_law) return tone(seconds, 0, 8 * step);
  if (filler == Filler::duck) return db_to_amplitude(-30) * fan(seconds, 3);
  Signal gap = white_noise(seconds, 0.5, 3);
  if (filler == Filler::codec) {
    // A transform codec smears the sound on either side into the zeros.
    gap = shaped(gap, [&](double t) { return 0.6 + 200 * (std::exp(-t / 0.004) + std::exp((t - seconds) / 0.004)); });
  }
  for (float& sample : gap) sample = static_cast<float>(std::round(sample) * step);
  return gap;
}

TEST_CASE("A gap that is not quite silent does no more harm than zeros") {
  const DenoiserOptions options = live_or_file();
  const Filler filler = GENERATE(Filler::dither, Filler::a_law, Filler::codec, Filler::duck);
  const double gap_s = GENERATE(0.04, 0.1);
  CAPTURE(options.method, options.causal, filler, gap_s);
  const auto drop_around = [&](const Signal& gap) {
    const Signal input = join({fan(2.003), gap, fan(1.5, 2)});
    return drop_db(input, denoise(input, options), 1, 3.5);
  };
  CHECK(drop_around(gap_of(filler, gap_s)) > drop_around(Signal(samples_in(gap_s))) - 3);
}

TEST_CASE("Suppression is full within 0.3 s of the noise's return") {
  const DenoiserOptions options = live_or_file();
  const std::vector<std::pair<std::string, Signal>> openings{
      {"a mute", join({fan(2), gap_of(Filler::dither, 3)})},
      {"a gate of 20 dB", join({fan(2), 0.1 * fan(1, 3)})},
      {"a gate of 40 dB", join({fan(2), 0.01 * fan(1, 3)})},
      {"dither from the start", gap_of(Filler::dither, 1)},
      {"a quick fade-in", shaped(fan(0.1), [](double t) { return t / 0.1; })},
      {"a slow fade-in", shaped(fan(1), [](double t) { return t; })}};
  for (const auto& [name, opening] : openings) {
    CAPTURE(options.method, options.causal, name);
    const Signal input = join({opening, fan(1, 2)});
    const double return_s = static_cast<double>(opening.size()) / rate;
    CHECK(drop_db(input, denoise(input, options), return_s + 0.3, return_s + 0.6) > 22);
  }
}

TEST_CASE("Speech behind a gate comes out as clean as if the gate shut fully") {
  const DenoiserOptions options = live_or_file();
  const double shut_db = GENERATE(-20.0, -40.0);
  CAPTURE(options.method, options.causal, shut_db);
  const Signal clean = conversation({-26, -26, -26});
  const auto quality = [&](double shut) {
    const auto gate = [&](double t) { return std::fmod(t + 2.1, 3) < 2.2 ? 1 : shut; };
    const Signal output = denoise(shaped(clean + fan(10), gate), options);
    return si_sdr_db(between(clean, 4, 10), between(output, 4, 10));
  };
  CHECK(quality(db_to_amplitude(shut_db)) > quality(0) - 0.5);
}

TEST_CASE("Before a fade-out or a fan that stops, a file is no worse than live") {
  const DenoiserOptions options{.sample_rate = rate, .method = GENERATE(from_range(speech_methods))};
  const double fall_s = GENERATE(0.001, 0.5, 2.0);
  const double left = GENERATE(0.0, 0.03, 0.4);
  CAPTURE(options.method, fall_s, left);
  const Signal input = shaped(fan(8), [&](double t) { return std::clamp(1 - (t - 5) / fall_s, left, 1.0); });
  const Signal as_file = denoise(input, options);
  const Signal as_stream = live(input, options);
  for (const double from_s : {3.5, 4.0, 4.5, 5.0}) CHECK(drop_db(as_stream, as_file, from_s, from_s + 0.5) > -1);
}

TEST_CASE("The words after a fan has stopped are kept") {
  const DenoiserOptions options = live_or_file();
  CAPTURE(options.method, options.causal);
  const Signal clean = talker(5, {.lead_s = 3});
  const Signal output = denoise(clean + join({fan(2), 0.02 * fan(3, 2)}), options);
  CHECK(drop_db(clean, output, 3, 3.2) < 1);
  CHECK(drop_db(clean, output, 3, 5) < 1);
}

TEST_CASE("Faint hiss goes from the pauses, and cleaner input never gives a louder floor") {
  const DenoiserOptions options = live_or_file();
  double last_floor_db = 0;
  for (const double hiss_dbfs : {-45.0, -50.0, -55.0, -60.0}) {
    CAPTURE(options.method, options.causal, hiss_dbfs);
    const Signal output = denoise(conversation({-20, -20}) + white_noise(7, db_to_amplitude(hiss_dbfs)), options);
    const double floor_db = std::max(pause_db(output, 1), pause_db(output, 2));
    CHECK(floor_db < hiss_dbfs - 15);
    CHECK(floor_db < last_floor_db);
    last_floor_db = floor_db;
  }
}

TEST_CASE("The floor holds still between a loud host and a quiet guest") {
  const DenoiserOptions options = live_or_file();
  const double fan_dbfs = GENERATE(-48.0, -58.0);
  CAPTURE(options.method, options.causal, fan_dbfs);
  const Signal output =
      denoise(conversation({-20, -34, -34, -34, -20}) + white_noise(16, db_to_amplitude(fan_dbfs)), options);
  const auto [lowest, highest] = std::minmax(
      {pause_db(output, 1), pause_db(output, 2), pause_db(output, 3), pause_db(output, 4), pause_db(output, 5)});
  CHECK(highest - lowest < 3);
}

TEST_CASE("Steady noise has no step where the stretches of a long file join", "[heavy]") {
  const DenoiserOptions options{.sample_rate = rate, .method = GENERATE(from_range(speech_methods))};
  const float pole = GENERATE(0.0F, 0.99F);
  Signal input = fan(50);
  for (std::size_t i = 1; i < input.size(); ++i) input[i] += pole * input[i - 1];
  const Signal output = denoise(input, options);
  const Signal as_stream = live(input, options);  // which has no joins, and the same chance swings
  for (int join_s = 6; join_s < 50; join_s += 6) {
    CAPTURE(options.method, pole, join_s);
    const double after_db = drop_db(as_stream, output, join_s, join_s + 0.1);
    CHECK(drop_db(as_stream, output, join_s - 0.1, join_s) == within(1, after_db));
  }
}

TEST_CASE("An offset makes no click at the start, at the end or beside a mute") {
  DenoiserOptions options = live_or_file();
  options.low_latency = GENERATE(false, true);
  CAPTURE(options.method, options.causal, options.low_latency);
  const Signal part = fan(1.003) + tone(1.003, 0, 0.2);
  const Signal output = denoise(join({part, Signal(samples_in(0.2)), part}), options);
  const auto [lowest, highest] = std::minmax_element(output.begin(), output.end());
  // The limit alone leaves 0.011 of the offset and 0.004 of the noise's peaks.
  CHECK(std::max(-*lowest, *highest) < 0.03);
}

}  // namespace
}  // namespace quell::test
