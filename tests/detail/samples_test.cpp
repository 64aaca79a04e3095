#include <numeric>

#include "support/catch.hpp"
#include "support/signals.hpp"

namespace quell::test {
namespace {

TEST_CASE("Every 16-bit sample survives conversion, and what lies beyond saturates") {
  for (int value = -32768; value < 32768; ++value) {
    const auto sample = detail::convert_sample<float>(static_cast<std::int16_t>(value));
    if (detail::convert_sample<std::int16_t>(sample) != value) FAIL(value);
  }
  CHECK(detail::convert_sample<std::int16_t>(1.0F) == 32767);
  CHECK(detail::convert_sample<std::int16_t>(1e9F) == 32767);
  CHECK(detail::convert_sample<std::int16_t>(-1e9F) == -32768);
}

TEMPLATE_TEST_CASE("Interleaved samples are copied and reversed by channel, at any length", "", float, double) {
  const Index channels = GENERATE(1, 2, 3);
  const Index count = GENERATE(0, 1, 16, 17, 32, 75);
  std::vector<TestType> input(static_cast<std::size_t>(channels * count));
  std::iota(input.begin(), input.end(), TestType(1));

  std::vector<TestType> output(input.size());
  std::vector<TestType> one(static_cast<std::size_t>(count));
  for (Index c = 0; c < channels && count > 0; ++c) {
    detail::copy_samples(input.data() + c, channels, one.data(), 1, count);
    std::reverse(one.begin(), one.end());
    detail::copy_samples(one.data(), 1, output.data() + c, channels, count);
  }
  CHECK((count == 0 || output.front() == input.data()[channels * (count - 1)]));
  detail::reverse_samples(output.data(), channels * count, channels);
  CHECK(output == input);
}

}  // namespace
}  // namespace quell::test
