#include <random>

#include "support/catch.hpp"
#include "support/signals.hpp"

namespace quell::test {
namespace {

// Seeded, so that a failure names a case that can be run again.

class Chaos {
 public:
  explicit Chaos(int seed) : random_(static_cast<unsigned>(seed)) {}

  double uniform(double low, double high) { return std::uniform_real_distribution(low, high)(random_); }
  double log_uniform(double low, double high) { return std::exp(uniform(std::log(low), std::log(high))); }
  std::size_t below(std::size_t count) { return random_() % count; }

  /// Runs of noise at wild levels, zeros, constants, tones and bit patterns.
  Signal hostile(std::size_t size) {
    Signal signal;
    while (signal.size() < size) {
      const std::size_t kind = below(6);
      const auto level = static_cast<float>(log_uniform(1e-16, 1e10));
      for (std::size_t i = below(size / 4 + 1) + 1; i > 0; --i) {
        const std::array<float, 6> samples{static_cast<float>(uniform(-1, 1)) * level,
                                           0,
                                           level,
                                           i % 2 == 0 ? level : -level,
                                           std::bit_cast<float>(static_cast<std::uint32_t>(random_())),
                                           static_cast<float>(uniform(-1, 1))};
        signal.push_back(samples[kind]);
      }
    }
    signal.resize(size);
    return signal;
  }

  /// Checks that the output is finite, and the same in one block as in many.
  template <class Processor>
  void check_stream(Processor whole, std::size_t frames) {
    const auto channels = static_cast<std::size_t>(whole.channels());
    Processor pieces = whole;
    Signal expected = hostile(frames * channels);
    Signal output = expected;
    whole.process(expected, expected);
    for (std::span<float> rest = output; !rest.empty();) {
      const auto block = rest.first(std::min(channels * below(900), rest.size()));
      rest = rest.subspan(channels * pieces.process(block, block));
    }
    CHECK(std::isfinite(power_db(output)));
    CHECK((output == expected));
  }

 private:
  std::mt19937 random_;
};

TEST_CASE("Any options and any samples, through every method", "[heavy]") {
  const int seed = GENERATE(range(0, 81));
  CAPTURE(seed);
  Chaos chaos(seed);
  const double sample_rate = chaos.log_uniform(4000, 100000);
  DenoiserOptions options{.sample_rate = sample_rate,
                          .channels = 1 + seed % 3,
                          .method = all_methods.data()[seed / 3 % std::ssize(all_methods)],
                          .low_latency = chaos.below(4) == 0,
                          .link_channels = chaos.below(2) == 0};
  if (chaos.below(2) == 0) options.max_attenuation_db = chaos.uniform(0, 80);
  const std::size_t frames = samples_in(chaos.uniform(0, 1.5), sample_rate);
  if (options.method != Method::wmm_batch) chaos.check_stream(Denoiser<float>(options), frames);

  const Signal input = chaos.hostile(frames * static_cast<std::size_t>(options.channels));
  const Signal output = denoise(input, options);
  CHECK(output.size() == input.size());
  CHECK(std::isfinite(power_db(output)));

  const SnrEstimate estimate =
      estimate_snr(chaos.hostile(3 * frames), sample_rate, snr_method_names.data()[seed % 3].second);
  for (const auto& measure :
       {estimate.snr_db, estimate.active_snr_db, estimate.segmental_snr_db, estimate.noise_dbfs}) {
    CHECK(std::isfinite(measure.value_or(0)));
  }
}

TEST_CASE("Any layout, through chains of one's own", "[heavy]") {
  const int seed = GENERATE(range(0, 40));
  CAPTURE(seed);
  Chaos chaos(seed);
  const FrameLayout layout({.sample_rate = chaos.log_uniform(4000, 100000),
                            .window_ms = chaos.log_uniform(4, 100),
                            .overlap = chaos.uniform(0.5, 0.9375),
                            .window = static_cast<Window>(seed % 4),
                            .pool_highs = seed % 3 != 0});
  const auto frames = static_cast<std::size_t>(150 * layout.hop_size());
  const WmmOptions wmm{chaos.uniform(0.2, 1.25), chaos.uniform(1, 6), chaos.uniform(-60, 0),
                       chaos.log_uniform(100, 1e5)};
  chaos.check_stream(Stream(layout, MinimumStatistics<float>(layout, {chaos.uniform(100, 2000)}) |
                                        WmmSnr<float>(layout, wmm) | MmseAmplitudeGain<float>(layout)),
                     frames);
  chaos.check_stream(Stream(layout, statistical_chain<float>(layout)), frames);
  chaos.check_stream(Stream(layout, steady_chain(layout, HeldNoise<float>(layout))), frames);
}

}  // namespace
}  // namespace quell::test
