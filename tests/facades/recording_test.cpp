#include "support/catch.hpp"
#include "support/signals.hpp"

namespace quell::test {
namespace {

TEST_CASE("A recording gives the same result in any blocks, and the sink sees its input again", "[heavy]") {
  const DenoiserOptions options{.sample_rate = 11025, .channels = 2, .causal = GENERATE(false, true)};
  const Signal input = talker(20) + white_noise(20, 0.01);
  Signal seen;
  Signal output;
  RecordingDenoiser<float> recording(options, [&](View before, View after) {
    REQUIRE(before.size() == after.size());
    seen.insert(seen.end(), before.begin(), before.end());
    output.insert(output.end(), after.begin(), after.end());
  });
  const std::size_t size = GENERATE(333U, 150001U);
  for (std::size_t at = 0; at < input.size(); at += size)
    recording.push(View(input).subspan(at, std::min(size, input.size() - at)));
  recording.finish();
  CHECK((seen == input));
  CHECK((output == denoise(input, options)));
}

TEST_CASE("A causal recording is exactly a live stream") {
  const Signal input = talker(1) + white_noise(1, 0.01);
  Denoiser<float> denoiser({.sample_rate = rate});
  Signal output(input.size());
  Signal tail(denoiser.latency_samples());
  denoiser.process(input, output);
  denoiser.flush(tail);
  output = join({output, tail});
  CHECK((Signal(output.begin() + 512, output.end()) == denoise(input, {.sample_rate = rate, .causal = true})));
}

TEST_CASE("The stretches of a long recording join without a step") {
  const Signal output = denoise(tone(13, 300, 0.3) + talker(13, {.top_hz = 1500}), {.sample_rate = rate});
  for (const double seam_s : {6.0, 12.0}) CHECK(band_db(between(output, seam_s - 0.1, seam_s + 0.1), 4000, 8000) < -75);
}

TEST_CASE("Block by block, with a first pass and a noise sample, every method gives what denoise does") {
  const DenoiserOptions options{.sample_rate = rate, .channels = 2, .method = GENERATE(from_range(all_methods))};
  const Signal noise = white_noise(GENERATE(0.0, 0.5), 0.01, 2);
  CAPTURE(options.method, noise.size());
  Signal input = talker(2) + white_noise(2, 0.01);
  input[999] = std::numeric_limits<float>::quiet_NaN();
  Signal output;
  RecordingDenoiser<float> recording(options, [&](View before, View after) {
    CHECK(std::isfinite(power_db(before)));
    output.insert(output.end(), after.begin(), after.end());
  });
  const auto in_halves = [&](View samples, auto call) {
    (recording.*call)(samples.first(samples.size() / 2));
    (recording.*call)(samples.subspan(samples.size() / 2));
  };
  in_halves(noise, &RecordingDenoiser<float>::learn_noise);
  if (recording.wants_first_pass()) in_halves(input, &RecordingDenoiser<float>::first_pass);
  in_halves(input, &RecordingDenoiser<float>::push);
  recording.finish();
  CHECK((output == denoise(input, options, noise)));
}

TEST_CASE("A chain of one's own goes over a recording as a method's does") {
  const DenoiserOptions options{.sample_rate = rate, .method = Method::statistical};
  const FrameLayout layout = frame_layout(options);
  const Stream stream(layout, statistical_chain<float>(layout) | AttenuationLimit<float>(layout, {25}));
  const Signal input = talker(2) + white_noise(2, 0.01);
  CHECK((denoise(input, stream, LookAhead::both_ways) == denoise(input, options)));
  CHECK((denoise(input, stream, LookAhead::none) == live(input, options)));
}

TEST_CASE("The backward pass makes a recording cleaner than priming alone does") {
  const DenoiserOptions options{.sample_rate = rate, .method = GENERATE(from_range(speech_methods))};
  const Signal clean = talker(8);
  const Signal noisy = clean + white_noise(8, 0.03);
  Denoiser<float> primed = prepared_denoiser<float>(noisy, options);
  Signal forward = join({noisy, Signal(primed.latency_samples())});
  primed.process(forward, forward);
  CHECK(si_sdr_db(clean, denoise(noisy, options)) > si_sdr_db(clean, View(forward).subspan(primed.latency_samples())) +
                                                        (options.method == Method::standard ? 0.1 : 0.2));
}

TEST_CASE("A channel that is not there reads as silence, or is refused") {
  Denoiser<float> denoiser({.sample_rate = rate});
  Signal noise = white_noise(0.5, 0.1);
  denoiser.process(noise, noise);
  CHECK(!denoiser.is_silent());
  for (const int channel : {-1, 1}) {
    CHECK(denoiser.levels(channel).noise_dbfs == -200);
    CHECK_THROWS_AS(denoiser.frame(channel), std::invalid_argument);
  }
}

TEST_CASE("What cannot be done is refused") {
  CHECK_THROWS_AS(Denoiser<float>({.sample_rate = rate, .method = Method::wmm_batch}), std::invalid_argument);
  CHECK_THROWS_AS(Denoiser<float>({.sample_rate = rate, .max_attenuation_db = -1}), std::invalid_argument);
  CHECK_THROWS_AS(denoise(Signal(3), {.sample_rate = rate, .channels = 2}), std::invalid_argument);
  CHECK_THROWS_AS(denoise(Signal(3), {.sample_rate = rate, .channels = 0}), std::invalid_argument);
  CHECK_THROWS_AS(RecordingDenoiser<float>({.sample_rate = rate, .method = Method::wmm_batch}, {}).push(Signal(3)),
                  std::invalid_argument);
  const RecordingFit<float> fit({.sample_rate = 8000, .method = Method::gmm_cdf});
  CHECK_THROWS_AS(Denoiser<float>({.sample_rate = rate, .method = Method::gmm_cdf}, fit), std::invalid_argument);
}

}  // namespace
}  // namespace quell::test
