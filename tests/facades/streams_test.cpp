#include <cfenv>
#include <random>

#include "support/allocations.hpp"
#include "support/catch.hpp"
#include "support/signals.hpp"

namespace quell::test {
namespace {

// What holds for every method.

Signal noisy_talker(double seconds) { return talker(seconds) + white_noise(seconds, 0.015); }

/// wmm-batch has no live form, and gets the whole recording.
Signal denoised(View input, const DenoiserOptions& options) {
  return options.method == Method::wmm_batch ? denoise(input, options) : live(input, options);
}

TEST_CASE("The output does not depend on the block size") {
  const DenoiserOptions options{.sample_rate = rate, .method = GENERATE(from_range(live_methods))};
  const Signal input = noisy_talker(1.5);
  Denoiser<float> denoiser(options);
  Signal expected(input.size());
  denoiser.process(input, expected);

  std::mt19937 random(1);
  for (const std::size_t size : {1U, 7U, 128U, 480U, 10000U, 0U}) {
    denoiser.reset();
    Signal output = input;
    for (std::span<float> rest = output; !rest.empty();) {
      const auto block = rest.first(std::min<std::size_t>(size > 0 ? size : random() % 700, rest.size()));
      rest = rest.subspan(denoiser.process(block, block));
    }
    CHECK((output == expected));
  }
}

TEST_CASE("With the limit at 0 dB, the output is the input, exactly latency_samples late") {
  const DenoiserOptions options{.sample_rate = 44100,
                                .method = GENERATE(from_range(live_methods)),
                                .max_attenuation_db = 0,
                                .low_latency = GENERATE(false, true)};
  Denoiser<float> denoiser(options);
  Signal impulse(3000);
  impulse[0] = 1;
  denoiser.process(impulse, impulse);
  CHECK(impulse[denoiser.latency_samples()] == within(1e-5, 1));

  const Signal input = noisy_talker(1) + tone(1, 0, 0.2);
  CHECK(power_db(denoise(input, options) - input) - power_db(input) < -100);
}

TEST_CASE("A recording of any length comes out as long, aligned, with its tail") {
  const Method method = GENERATE(from_range(all_methods));
  const std::size_t length = GENERATE(0U, 1U, 100U, 51761U);
  CAPTURE(method, length);
  Signal input = white_noise(4, 0.1);
  input.resize(length);
  const Signal output = denoise(input, {.sample_rate = rate, .method = method, .max_attenuation_db = 0});
  REQUIRE(output.size() == length);
  for (const float error : output - input) {
    if (std::abs(error) > 1e-6) FAIL(error);
  }
}

TEST_CASE("The result does not depend on the level") {
  const DenoiserOptions options{.sample_rate = rate, .method = GENERATE(from_range(all_methods))};
  const double scale = GENERATE(1e-5, 32768.0);
  CAPTURE(options.method, scale);
  const Signal input = noisy_talker(3);
  const Signal expected = denoised(input, options);
  CHECK(power_db(1 / scale * denoised(scale * input, options) - expected) - power_db(expected) < -60);
}

TEST_CASE("Every rate works, keeps its whole band, and has the same time constants", "[heavy]") {
  const Method method = GENERATE(from_range(all_methods));
  const auto run_at = [method](int sample_rate) {
    const double rms = 0.01 * std::sqrt(sample_rate / 16000.0);
    const Signal clean = talker(2.5, {.sample_rate = sample_rate});
    const Signal burst = join({Signal(samples_in(2.3, sample_rate)), white_noise(0.2, 10 * rms, 2, sample_rate)});
    const Signal output =
        denoised(clean + white_noise(2.5, rms, 1, sample_rate) + burst, {.sample_rate = sample_rate, .method = method});
    const auto top_db = [&](View signal) {
      return band_db(between(signal, 2.35, 2.499, sample_rate), 0.42 * sample_rate, 0.49 * sample_rate, sample_rate);
    };
    return std::pair{band_db(between(output - clean, 0, 2.2, sample_rate), 0, 3800, sample_rate) - 20 * std::log10(rms),
                     top_db(output) - top_db(burst)};
  };
  const auto [expected_error_db, expected_top_db] = run_at(rate);
  for (const int sample_rate : {8000, 11025, 22050, 44100, 48000, 96000, 192000}) {
    CAPTURE(method, sample_rate);
    const auto [error_db, top_db] = run_at(sample_rate);
    CHECK(error_db < expected_error_db + 1.5);
    CHECK(top_db > std::min(expected_top_db, 0.0) - 3);
  }
}

TEST_CASE("Zeros give zeros, and neither they nor a fading tail make subnormal numbers") {
  Denoiser<float> denoiser({.sample_rate = rate, .method = GENERATE(from_range(live_methods))});
  Signal zeros(samples_in(1));
  denoiser.process(zeros, zeros);
  CHECK(std::count(zeros.begin(), zeros.end(), 0.0F) == std::ssize(zeros));

  Signal fading = noisy_talker(6);
  for (std::size_t i = 0; i < fading.size(); ++i) fading[i] *= std::pow(0.9993F, static_cast<float>(i));
  fading = join({fading, zeros, tone(3, 0, 0.5), tone(3, 1000, 0.5)});
  std::feclearexcept(FE_ALL_EXCEPT);
  denoiser.process(fading, fading);
  CHECK(std::fetestexcept(FE_UNDERFLOW | FE_INVALID) == 0);
}

TEST_CASE("After two seconds of zeros, suppression is back within 0.3 s") {
  const DenoiserOptions options{.sample_rate = rate, .method = GENERATE(from_range(all_methods))};
  const double before_s = GENERATE(0.0, 3.003);
  CAPTURE(options.method, before_s);
  const Signal before = white_noise(before_s, 0.01, 2);
  const Signal after = white_noise(2, 0.01);
  const Signal muted = denoised(join({before, Signal(samples_in(2)), after}), options);
  const Signal unbroken = denoised(join({white_noise(3, 0.01, 2), after}), options);
  const double residual_db = power_db(between(muted, before_s + 2.3, before_s + 2.8));
  CHECK(residual_db < std::max(power_db(between(unbroken, 3.3, 3.8)) + 3, -60.0));
}

TEST_CASE("Every method removes as much after a gap of dither as after one of zeros") {
  const DenoiserOptions options{.sample_rate = rate, .method = GENERATE(from_range(all_methods))};
  CAPTURE(options.method);
  const auto drop_after = [&](double gap_rms) {
    const Signal input = join({white_noise(3, 0.01), gap_rms * white_noise(0.1, 1, 2), white_noise(1, 0.01, 3)});
    return drop_db(input, denoised(input, options), 3.1, 4.1);
  };
  CHECK(drop_after(2e-5) > drop_after(0) - 1);
}

TEST_CASE("A sample that is not finite, or absurd, does no lasting harm") {
  const DenoiserOptions options{.sample_rate = rate, .method = GENERATE(from_range(all_methods))};
  const float bad = GENERATE(std::numeric_limits<float>::quiet_NaN(), -std::numeric_limits<float>::infinity(), 1e30F);
  CAPTURE(options.method, bad);
  Signal input = noisy_talker(3);
  const auto quality = [](const Signal& output) { return si_sdr_db(between(talker(3), 2, 3), between(output, 2, 3)); };
  const double expected = quality(denoised(input, options));
  input[0] = input[samples_in(1)] = bad;
  const Signal output = denoised(input, options);
  CHECK(std::isfinite(power_db(output)));
  CHECK(quality(output) == within(0.3, expected));
}

TEST_CASE("16-bit output saturates and never wraps") {
  const DenoiserOptions options{.sample_rate = rate, .method = GENERATE(from_range(live_methods))};
  std::vector<std::int16_t> samples;
  Signal floats;
  for (const float sample : join({60 * noisy_talker(1), tone(0.5, 130, 1e4)})) {
    samples.push_back(static_cast<std::int16_t>(std::clamp(sample * 32768, -32768.0F, 32767.0F)));
    floats.push_back(static_cast<float>(samples.back()) / 32768);
  }
  Denoiser<float>(options).process(samples, samples);
  Denoiser<float>(options).process(floats, floats);
  CHECK(*std::max_element(floats.begin(), floats.end()) > 1);
  float worst = 0;
  for (std::size_t i = 0; i < floats.size(); ++i) {
    worst =
        std::max(worst, std::abs(static_cast<float>(samples[i]) - std::clamp(floats[i] * 32768, -32768.0F, 32767.0F)));
  }
  CHECK(worst < 0.51);
}

TEST_CASE("Channels are independent, interleaved or planar") {
  const Method method = GENERATE(from_range(all_methods));
  Signal left = noisy_talker(1.5);
  Signal right = GENERATE(true, false) ? left : white_noise(1.5, 0.1, 2);
  const DenoiserOptions stereo{.sample_rate = rate, .channels = 2, .method = method};
  const Signal output = denoise(interleave(left, right), stereo);
  CHECK(power_db(channel_of(output, 0) - denoise(left, {.sample_rate = rate, .method = method})) < -150);
  CHECK(power_db(channel_of(output, 1) - denoise(right, {.sample_rate = rate, .method = method})) < -150);

  if (method == Method::wmm_batch) return;
  Signal interleaved = interleave(left, right);
  Denoiser<float>(stereo).process(interleaved, interleaved);
  const std::array planes{left.data(), right.data()};
  Denoiser<float>(stereo).process_planar(planes.data(), planes.data(), left.size());
  CHECK((interleave(left, right) == interleaved));
}

TEST_CASE("double gives what float does") {
  const DenoiserOptions options{.sample_rate = rate, .method = GENERATE(from_range(all_methods))};
  CAPTURE(options.method);
  const Signal input = noisy_talker(2);
  const std::vector<double> output = denoise(std::vector<double>(input.begin(), input.end()), options);
  CHECK(si_sdr_db(Signal(output.begin(), output.end()), denoise(input, options)) > 50);
}

TEST_CASE("Nothing allocates after construction") {
  const DenoiserOptions options{
      .sample_rate = 44100, .channels = 2, .method = GENERATE(from_range(all_methods)), .link_channels = true};
  Signal audio = noisy_talker(6);
  std::vector<std::int16_t> integers(5000, 9);
  std::optional<Denoiser<float>> denoiser;
  const auto construct = [&] {
    if (options.method != Method::wmm_batch) return void(denoiser.emplace(options));
    RecordingFit<float> fit(options);
    fit.push(audio);
    denoiser.emplace(options, fit);
  };
  REQUIRE(allocations_in(construct).calls > 0);
  CHECK(allocations_in([&] {
          denoiser->prime(between(audio, 0, 1));
          denoiser->process(audio, audio);
          denoiser->set_max_attenuation_db(denoiser->levels().snr_db);
          denoiser->process(integers, integers);
          denoiser->flush(audio);
          denoiser->reset();
        }).calls == 0);
}

// Drift depends on the number of frames, which is the same at the cheapest rate.
TEST_CASE("After 24 hours the memory is flat and the quality the same", "[long]") {
  const Method method =
      GENERATE(Method::standard, Method::statistical, Method::wmm, Method::dd_lsa, Method::gmm_cdf, Method::ms_wiener);
  CAPTURE(method);
  const Signal clean = talker(60, {.sample_rate = 4000, .top_hz = 1900});
  const Signal minute = clean + white_noise(60, 0.015, 1, 4000);
  Denoiser<float> denoiser({.sample_rate = 4000, .method = method});
  Signal output(minute.size());
  const auto quality = [&] {
    return si_sdr_db(between(clean, 0, 59, 4000), View(output).subspan(denoiser.latency_samples()));
  };
  denoiser.process(minute, output);
  const double first = quality();
  CHECK(allocations_in([&] {
          for (int i = 1; i < 24 * 60; ++i) denoiser.process(minute, output);
        }).calls == 0);
  CHECK(quality() > first - 0.2);
}

}  // namespace
}  // namespace quell::test
