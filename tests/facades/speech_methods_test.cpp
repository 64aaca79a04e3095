#include <complex>
#include <numbers>
#include <numeric>

#include "support/allocations.hpp"
#include "support/catch.hpp"
#include "support/signals.hpp"

namespace quell::test {
namespace {

// SI-SDR stands in for PESQ here; tests/evaluation has the same cases with PESQ on real speech.

Method each_speech_method() { return GENERATE(from_range(speech_methods)); }

TEST_CASE("Real speech in noise gets much cleaner, live and as a recording") {
  const Method method = each_speech_method();
  CAPTURE(method);
  const DenoiserOptions options{.sample_rate = rate, .method = method};
  const Signal clean = real_speech();
  const Signal noisy = clean + white_noise(8, 0.03);
  CHECK(si_sdr_db(clean, live(noisy, options)) > si_sdr_db(clean, noisy) + 4);
  CHECK(si_sdr_db(clean, denoise(noisy, options)) > si_sdr_db(clean, noisy) + 4);
}

TEST_CASE("Clean speech passes unharmed") {
  const Method method = each_speech_method();
  CAPTURE(method);
  const DenoiserOptions options{.sample_rate = rate, .method = method};
  const Signal clean = talker(4) + white_noise(4, 1e-4);
  const Signal output = live(clean, options);
  CHECK(drop_db(clean, output, 0, 4) == within(0.2, 0));
  CHECK(si_sdr_db(clean, output) > 35);
}

TEST_CASE("Noise from the first sample is suppressed at once") {
  const Method method = each_speech_method();
  CAPTURE(method);
  const DenoiserOptions options{.sample_rate = rate, .method = method};
  const Signal noise = white_noise(1, 0.05, GENERATE(1U, 2U, 3U));
  CHECK(drop_db(noise, live(noise, options), 0, 0.25) >= 8);
}

TEST_CASE("Speech from the first sample is not taken for noise") {
  const Method method = each_speech_method();
  CAPTURE(method);
  const DenoiserOptions options{.sample_rate = rate, .method = method};
  const Signal speech = talker(4, {.lead_s = -0.05, .seed = GENERATE(1U, 2U, 3U)});
  const Signal noisy = speech + white_noise(4, 0.005);
  CHECK(drop_db(speech, live(noisy, options), 0, 1) < 3);
  CHECK(drop_db(speech, denoise(noisy, options), 0, 1) < 0.5);
}

TEST_CASE("The first word after a minute of noise is kept") {
  const Method method = each_speech_method();
  CAPTURE(method);
  const DenoiserOptions options{.sample_rate = rate, .method = method};
  const Signal speech = join({Signal(samples_in(60)), talker(2, {.lead_s = 0})});
  CHECK(drop_db(speech, live(speech + white_noise(62, 0.015), options), 60, 62) < 2);
}

TEST_CASE("Thirty seconds after a change of 30 dB, it is as good as a fresh start", "[heavy]") {
  const Method method = each_speech_method();
  CAPTURE(method);
  const DenoiserOptions options{.sample_rate = rate, .method = method};
  const double past_gain = GENERATE(31.6, 1 / 31.6);
  const Signal clean = talker(40);
  const Signal noisy = clean + white_noise(40, 0.015);
  Denoiser<float> denoiser(options);
  const Signal past = past_gain * noisy;
  for (int i = 0; i < 15; ++i) denoiser.prime(past);
  Signal output(noisy.size());
  denoiser.process(noisy, output);
  const View late = between(clean, 30, 39);
  CHECK(si_sdr_db(late, between(output, 30.032, 40)) ==
        within(0.2, si_sdr_db(late, between(live(noisy, options), 30, 39))));
}

TEST_CASE("When the noise steps up, suppression is back within two seconds") {
  const Method method = each_speech_method();
  CAPTURE(method);
  const DenoiserOptions options{.sample_rate = rate, .method = method};
  const Signal noise = join({white_noise(3, 0.003), white_noise(3, 0.003 * GENERATE(3.17, 10.0), 2)});
  CHECK(drop_db(noise, live(noise, options), 4.8, 5) >= 8);
}

TEST_CASE("A pause after long speech has no musical noise") {
  const Method method = each_speech_method();
  CAPTURE(method);
  const DenoiserOptions options{.sample_rate = rate, .method = method};
  const Signal noisy = join({talker(20), Signal(samples_in(3))}) + white_noise(23, GENERATE(0.005, 0.03));
  CHECK(log_kurtosis_ratio(between(noisy, 20.3, 22.9), between(live(noisy, options), 20.3, 22.9)) <= 0.3);
}

TEST_CASE("DC, rumble and hum are removed, and the speech is as good as without", "[heavy]") {
  const Method method = each_speech_method();
  CAPTURE(method);
  const DenoiserOptions options{.sample_rate = rate, .method = method};
  const double hz = GENERATE(0.0, 12.0, 35.0, 50.0, 60.0);
  CAPTURE(hz);
  const Signal clean = talker(5);
  const Signal noisy = clean + white_noise(5, GENERATE(1e-4, 0.01));
  const Signal hum = tone(5, hz, GENERATE(0.05, 0.015));
  const Signal output = live(noisy + hum, options);
  CHECK(band_db(between(hum, 1, 5), 0, 65) - band_db(between(output, 1, 5), 0, 65) >= 15);
  const Signal without = live(noisy, options);
  const auto error_db = [&](const Signal& result) { return band_db(between(result - clean, 1, 5), 125, 4000); };
  CHECK(error_db(output) < std::max(error_db(without) + 1, band_db(clean, 125, 4000) - 28));
}

TEST_CASE("One loud click does not spoil what follows") {
  const Method method = each_speech_method();
  CAPTURE(method);
  const DenoiserOptions options{.sample_rate = rate, .method = method};
  const Signal clean = talker(13);
  Signal noisy = clean + white_noise(13, 0.015);
  const auto quality = [&] { return si_sdr_db(between(clean, 2.1, 12), between(live(noisy, options), 2.1, 12)); };
  const double expected = quality();
  noisy[samples_in(2)] = GENERATE(1.0F, 1000.0F);
  CHECK(quality() == within(0.3, expected));
}

TEST_CASE("A slammed door does not pass for clean speech") {
  const Method method = each_speech_method();
  CAPTURE(method);
  const DenoiserOptions options{.sample_rate = rate, .method = method};
  Signal slam = white_noise(0.4, 1, 3);
  for (std::size_t i = 0; i < slam.size(); ++i) slam[i] *= std::exp(-static_cast<float>(i) / 800);
  const Signal noise = white_noise(6, 0.002) + join({Signal(samples_in(2)), slam});
  CHECK(drop_db(noise, live(noise, options), 4, 6) > 15);
}

TEST_CASE("An s or a p after a pause keeps its first 30 ms") {
  const DenoiserOptions options{.sample_rate = rate, .method = each_speech_method()};
  const double start_s = GENERATE(2.0, 2.005, 2.011);
  const bool is_s = GENERATE(true, false);
  CAPTURE(options.method, start_s, is_s);
  Signal sound = white_noise(0.1, 0.04, 7);
  if (is_s) {
    for (std::size_t i = sound.size() - 1; i > 0; --i) sound[i] = 0.7F * (sound[i] - sound[i - 1]);
  } else {
    for (std::size_t i = 1; i < sound.size(); ++i)
      sound[i] = sound[i] * std::exp(-static_cast<float>(i) / 200) + 0.85F * sound[i - 1];
  }
  const Signal clean = join({Signal(samples_in(start_s)), sound});
  CHECK(drop_db(clean, live(clean + white_noise(3, 0.01), options), start_s, start_s + 0.03) < 3);
}

TEST_CASE("Telephone-band speech in a wide file is as good as at 8 kHz") {
  const Method method = each_speech_method();
  CAPTURE(method);
  const auto quality_at = [&](int sample_rate) {
    Signal noise(samples_in(3, sample_rate));  // a crowd of tones, since it must be the same sound at every rate
    const Signal phases = white_noise(1, 100);
    for (std::size_t n = 0; n < 400; ++n) {
      const auto turn = std::polar(
          1.0, 2 * std::numbers::pi * (300 + 7.75 * static_cast<double>(n) + phases[n + 400] / 40) / sample_rate);
      std::complex<double> phasor = std::polar(0.001, double{phases[n]});
      for (float& sample : noise) sample += static_cast<float>((phasor *= turn).real());
    }
    const Signal clean = talker(3, {.sample_rate = sample_rate, .top_hz = 3400});
    return si_sdr_db(clean, live(clean + noise, {.sample_rate = sample_rate, .method = method}));
  };
  const double expected = quality_at(8000);
  CHECK(quality_at(16000) == within(0.5, expected));
  CHECK(quality_at(48000) == within(0.5, expected));
}

TEST_CASE("Steady noise drops by the limit") {
  const Method method = each_speech_method();
  CAPTURE(method);
  const double limit_db = GENERATE(6.0, 12.0, 18.0);
  const Signal noisy = join({GENERATE(0.0, 1.0) * talker(3), Signal(samples_in(2))}) + white_noise(5, 0.01);
  CHECK(drop_db(noisy, live(noisy, {.sample_rate = rate, .method = method, .max_attenuation_db = limit_db}), 3.3,
                4.9) == within(1, limit_db));
}

TEST_CASE("Moving the limit makes no click") {
  const Method method = each_speech_method();
  CAPTURE(method);
  Signal audio = tone(4, 500, 0.3) + white_noise(4, 1e-4);
  Denoiser<float> denoiser({.sample_rate = rate, .method = method, .max_attenuation_db = 18});
  const std::span<float> first = std::span(audio).first(samples_in(3.003));
  denoiser.process(first, first);
  denoiser.set_max_attenuation_db(6);
  denoiser.process(std::span(audio).subspan(first.size()), std::span(audio).subspan(first.size()));
  CHECK(power_db(between(audio, 3.5, 4)) - power_db(between(audio, 2.5, 3)) == within(0.5, 12));
  CHECK(band_db(between(audio, 2.9, 3.3), 1500, 8000) < -75);
}

TEST_CASE("Low latency is at most 10 ms, and nearly as good") {
  const Method method = each_speech_method();
  CAPTURE(method);
  const DenoiserOptions options{.sample_rate = rate, .method = method};
  for (const int sample_rate : {4000, 11025, 16000, 44100, 48000, 384000}) {
    CHECK(Denoiser<float>({.sample_rate = sample_rate, .method = method, .low_latency = true}).latency_samples() *
              100 <=
          samples_in(1, sample_rate));
  }
  const Signal clean = real_speech();
  const Signal noisy = clean + white_noise(8, 0.03);
  CHECK(si_sdr_db(clean, live(noisy, {.sample_rate = rate, .method = method, .low_latency = true})) >
        si_sdr_db(clean, live(noisy, options)) - 2);
}

TEST_CASE("Linked channels hold a talker's place") {
  const Method method = each_speech_method();
  CAPTURE(method);
  const Signal clean = talker(4);
  const Signal stereo = interleave(clean + white_noise(4, 0.01), 0.1 * clean + white_noise(4, 0.01, 2));
  const auto balance_db = [&](bool linked) {
    const Signal output =
        denoise(stereo, {.sample_rate = rate, .channels = 2, .method = method, .link_channels = linked});
    const auto amount = [&](std::size_t c) {
      return std::inner_product(clean.begin(), clean.end(), channel_of(output, c).begin(), 0.0);
    };
    return 20 * std::log10(amount(0) / amount(1));
  };
  CHECK(balance_db(true) == within(0.2, 20));
  CHECK(balance_db(false) > 21);
}

TEST_CASE("A sample of the noise makes the start as good as the rest") {
  const Method method = each_speech_method();
  CAPTURE(method);
  const Signal clean = talker(1, {.lead_s = -0.05});
  const Signal noisy = clean + white_noise(1, 0.015);
  const DenoiserOptions causal{.sample_rate = rate, .method = method, .causal = true};
  const auto error_db = [&](View noise) { return power_db(between(denoise(noisy, causal, noise) - clean, 0, 0.1)); };
  CHECK(error_db(white_noise(1, 0.015, 2)) < error_db({}) - 1);
}

TEST_CASE("The meters follow noise, speech and silence") {
  Denoiser<float> denoiser(
      {.sample_rate = rate, .method = GENERATE(Method::standard, Method::statistical, Method::wmm)});
  const auto levels_after = [&](Signal audio) {
    denoiser.process(audio, audio);
    return denoiser.levels();
  };
  const Levels noise = levels_after(white_noise(3, 0.01));
  CHECK(noise.noise_dbfs == within(1.2, -40));
  CHECK(noise.speech_probability < 0.2);
  CHECK(noise.snr_db < -10);
  const Levels speech = levels_after(talker(0.1, {.lead_s = 0}) + white_noise(0.1, 0.01, 2));
  CHECK(speech.speech_probability > 0.9);
  CHECK(speech.snr_db == within(3, 9));  // 14 dB, but the average has only begun to rise
  CHECK(levels_after(Signal(2000)).speech_probability < 0.01);
}

TEST_CASE("Pooling the highs removes as much noise, and keeps a hiss as well") {
  constexpr int full_rate = 48000;
  const double hiss_rms = GENERATE(0.02, 0.05);
  Signal hiss = white_noise(0.2, hiss_rms / 4, 2, full_rate);
  for (int order = 0; order < 3; ++order) std::adjacent_difference(hiss.begin(), hiss.end(), hiss.begin());
  const Signal noisy = white_noise(3.2, 0.01, 1, full_rate) + join({Signal(samples_in(3, full_rate)), hiss});
  const auto highs_db = [&](bool pool_highs, double from_s) {
    const FrameLayout layout({.sample_rate = full_rate, .pool_highs = pool_highs});
    Signal output(noisy.size());
    Stream(layout, statistical_chain<float>(layout) | AttenuationLimit<float>(layout)).process(noisy, output);
    return band_db(between(output, from_s, from_s + 0.15, full_rate), 8000, 24000, full_rate);
  };
  CHECK(highs_db(true, 2.8) == within(1, highs_db(false, 2.8)));
  const double hiss_db = band_db(hiss, 8000, 24000, full_rate);
  CHECK(std::abs(highs_db(true, 3.05) - hiss_db) < std::abs(highs_db(false, 3.05) - hiss_db) + 0.5);
}

TEST_CASE("The noise meter reads the whole band where the highs are pooled") {
  const Method method = each_speech_method();
  CAPTURE(method);
  Denoiser<float> denoiser({.sample_rate = 48000, .method = method});
  Signal noise = white_noise(3, 0.01, 1, 48000);
  std::adjacent_difference(noise.begin(), noise.end(), noise.begin());  // most of the power is now in the highs
  const double true_db = power_db(noise);
  denoiser.process(noise, noise);
  CHECK(denoiser.levels().noise_dbfs == within(1, true_db));
}

TEST_CASE("A mono stream holds at most 48 kB at 16 kHz, and little more at 48 kHz") {
  const Method method = each_speech_method();
  CAPTURE(method);
  const auto bytes_at = [&](int sample_rate) {
    const Denoiser<float> denoiser({.sample_rate = sample_rate, .method = method});
    return allocations_in([&] { CHECK(std::make_unique<Denoiser<float>>(denoiser)->channels() == 1); }).bytes;
  };
  constexpr std::size_t shared_tables = 11500;  // the windows, the twiddles and the stages' constants
  CHECK(bytes_at(16000) + shared_tables <= 48000);
  CHECK(bytes_at(48000) <= 48000);
}

}  // namespace
}  // namespace quell::test
