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

TEST_CASE("What cannot be done is refused") {
  CHECK_THROWS_AS(Denoiser<float>({.sample_rate = rate, .method = Method::wmm_batch}), std::invalid_argument);
  CHECK_THROWS_AS(Denoiser<float>({.sample_rate = rate, .max_attenuation_db = -1}), std::invalid_argument);
  CHECK_THROWS_AS(denoise(Signal(3), {.sample_rate = rate, .channels = 2}), std::invalid_argument);
  CHECK_THROWS_AS(denoise(Signal(3), {.sample_rate = rate, .channels = 0}), std::invalid_argument);
  const RecordingFit<float> fit({.sample_rate = 8000, .method = Method::gmm_cdf});
  CHECK_THROWS_AS(Denoiser<float>({.sample_rate = rate, .method = Method::gmm_cdf}, fit), std::invalid_argument);
}

}  // namespace
}  // namespace quell::test
