#include "support/catch.hpp"
#include "support/signals.hpp"

namespace quell::test {
namespace {

using Tracker = MinimumStatistics<float>;
using Estimator = WmmSnr<float>;
using Rule = WienerGain<float>;

static_assert(FrameProcessor<Chain<Tracker, Estimator>> && !FrameProcessor<int>);
static_assert(Chain<Estimator, Rule>::reads == Field::noise_psd);
static_assert(Chain<Tracker, Estimator, Rule>::reads == Field::none);
static_assert(Chain<Estimator, Tracker, Rule>::reads == Field::noise_psd);
static_assert(OneOf<Tracker, SpeechPresenceNoise<float>>::writes == Field::noise_psd);

template <class Processor>
Signal through(Processor processor) {
  Signal audio = talker(1) + white_noise(1, 0.02);
  Stream(paper_layout(), std::move(processor)).process(audio, audio);
  return audio;
}

TEST_CASE("However a chain is grouped or spelled, it is the same chain") {
  const FrameLayout layout = paper_layout();
  const Signal expected = through(Tracker(layout) | Estimator(layout) | Rule(layout));
  CHECK(through(Tracker(layout) | (Estimator(layout) | Rule(layout))) == expected);
  CHECK(through(chain(Tracker(layout), Estimator(layout), Rule(layout))) == expected);
  CHECK(live(talker(1) + white_noise(1, 0.02), {.sample_rate = rate, .method = Method::wmm})[5000] == expected[5512]);
}

TEST_CASE("A lambda can tap or steer a chain, and the gain starts at 1 in every frame") {
  const FrameLayout layout = paper_layout();
  int frames = 0;
  const Signal halved =
      through([&](Frame<float>&) { ++frames; } | Tracker(layout) | [](auto& frame) { frame.gain *= 0.5F; });
  CHECK(frames == 122);
  CHECK(power_db(between(halved, 0.2, 1)) - power_db(between(through(Tracker(layout)), 0.2, 1)) == within(0.01, -6.02));
}

TEST_CASE("A stage built for another layout is refused") {
  const FrameLayout other({.sample_rate = 8000});
  CHECK_THROWS_AS(through(Tracker(paper_layout()) | Estimator(other)), std::invalid_argument);
  CHECK_THROWS_AS(GeometricMean(other, Estimator(other), Estimator(paper_layout())), std::invalid_argument);
}

TEST_CASE("GeometricMean averages two estimates in dB") {
  const FrameLayout layout = paper_layout();
  auto fused = Tracker(layout) | GeometricMean(layout, Estimator(layout), MaximumLikelihoodSnr<float>(layout), {0.25});
  Estimator first(layout);
  MaximumLikelihoodSnr<float> second(layout);
  run_frames(layout, talker(1) + white_noise(1, 0.02), fused, [&](Frame<float>& frame) {
    const Eigen::ArrayXf mean = frame.prior_snr;
    first.process(frame);
    const Eigen::ArrayXf part = frame.prior_snr.pow(0.75F);
    second.process(frame);
    REQUIRE((mean / (part * frame.prior_snr.pow(0.25F)) - 1).abs().maxCoeff() < 1e-4);
  });
}

TEST_CASE("enhanced_power is the previous frame's unlimited output, before the limit and after it") {
  const FrameLayout layout = paper_layout();
  std::array<float, 2> expected{};  // of the previous frame, and of this one
  const auto before = [&](Frame<float>& frame) {
    expected = {expected[1], std::pow(std::max(frame.gain[20], 1e-4F), 2.0F) * frame.periodogram[20]};
    REQUIRE(frame.enhanced_power[20] == Approx(expected[0]));
  };
  const auto after = [&](Frame<float>& frame) {
    REQUIRE(frame.enhanced_power[20] == Approx(expected[0]));
    REQUIRE(frame.speech_power[20] == Approx(expected[1]));
  };
  through(Tracker(layout) | Estimator(layout) | Rule(layout) | before | AttenuationLimit<float>(layout, {6}) | after);
}

// A vector has no padding, so the last pack would overrun it.
static_assert(!std::constructible_from<Bins<float>, float*, Index>);

struct PeakHold : Stage<float, Field::none, Field::noise_psd> {
  PaddedArray<float> peak{layout().bins()};

  using Stage::Stage;
  void process(Frame<float>& frame) noexcept {
    for (const auto k : packs(peak)) peak[k] = max(peak[k], frame.periodogram[k]);
    copy(peak, frame.noise_psd);
  }
  void reset() noexcept { peak.fill(0); }
};

TEST_CASE("A stage of one's own keeps its state in a PaddedArray, which each channel gets a copy of") {
  Stream stream(paper_layout(), PeakHold(paper_layout()), {.channels = 2});
  const Signal noise = white_noise(0.5, 0.1);
  Signal stereo = interleave(noise, 2 * noise);
  stream.process(stereo, stereo);
  CHECK((stream.frame(0).noise_psd >= stream.frame(0).periodogram).all());
  CHECK(mean(stream.chain(1).peak) == Approx(4 * mean(stream.chain(0).peak)));
}

}  // namespace
}  // namespace quell::test
