#include "support/catch.hpp"
#include "support/signals.hpp"

namespace quell::test {
namespace {

TEMPLATE_TEST_CASE("Vector log2 and exp2 agree with the standard library", "", float, double) {
  const bool single = std::same_as<TestType, float>;
  for (int step = -9000; step <= 9000; ++step) {
    const auto x = static_cast<TestType>(step * 0.0131);
    const auto power = static_cast<TestType>(std::exp2(x));
    REQUIRE(exp2(Pack<TestType>(x)).first() / power == within(single ? 1e-5 : 1e-13, 1));
    REQUIRE(log2(Pack<TestType>(power)).first() == within(single ? 2e-5 : 1e-13, std::log2(double{power})));
  }
  CHECK(std::isnormal(exp2(Pack<TestType>(1e9)).first()));
  CHECK(std::isnormal(exp2(Pack<TestType>(-1e9)).first()));
}

TEMPLATE_TEST_CASE("Pad lanes stay out of means and blurs", "", float, double) {
  const Index size = GENERATE(3, 16, 17, 65, 100);
  const Signal values = white_noise(1, 1);
  PaddedArray<TestType> bins(size, TestType(1e20));
  std::copy_n(values.begin(), size, bins.data());
  CHECK(mean(bins) == within(1e-6, bins.mean()));

  std::vector<double> expected(bins.begin(), bins.end());
  for (const Index distance : {1, 2, 4, 8, 16}) {
    const std::vector<double> before = expected;
    const auto at = [&](Index bin) { return before.data()[std::clamp<Index>(bin, 0, size - 1)]; };
    for (Index bin = 0; bin < size; ++bin)
      expected.data()[bin] = (at(bin - distance) + 2 * at(bin) + at(bin + distance)) / 4;
  }
  blur_across_bins<31>(bins);
  for (Index bin = 0; bin < size; ++bin) REQUIRE(bins[bin] == within(1e-6, expected.data()[bin]));
}

}  // namespace
}  // namespace quell::test
