#include "support/catch.hpp"
#include "support/signals.hpp"

namespace quell::test {
namespace {

/// Bisection, with the cubic in a form that does not cancel.
double root_by_bisection(long double a, long double b) {
  long double low = 0;
  long double high = 1;
  for (int step = 0; step < 100; ++step) {
    const long double t = (low + high) / 2;
    ((1 - t) * t * (a * (1 - t) - b * t) + 0.5L - t > 0 ? low : high) = t;
  }
  return static_cast<double>(low);
}

TEMPLATE_TEST_CASE("The WMM's root is accurate for a and b from 1e-10 to 1e14", "", float, double) {
  std::vector<TestType> a{0};
  std::vector<TestType> b{0};
  for (int i = 0; i <= 72; ++i) {
    for (int j = 0; j <= 70; ++j) {
      a.push_back(static_cast<TestType>(std::pow(10, -10 + 24.0 * i / 72)));
      b.push_back(static_cast<TestType>(std::pow(10, -10 + 24.0 * j / 70)));
    }
  }
  std::vector<TestType> roots(a.size());
  wmm_cubic_roots<TestType>(a, b, roots);
  double worst = 0;
  for (std::size_t i = 0; i < a.size(); ++i)
    worst = std::max(worst, std::abs(roots[i] / root_by_bisection(a[i], b[i]) - 1));
  CAPTURE(worst);
  CHECK(worst < (std::same_as<TestType, float> ? 1e-5 : 1e-11));
}

void check_roots(const RealRoots<double>& found, const std::vector<double>& expected, double tolerance = 1e-9) {
  REQUIRE(found.size() == expected.size());
  for (std::size_t i = 0; i < expected.size(); ++i)
    CHECK(found[i] == within(tolerance * std::abs(expected[i]), expected[i]));
}

TEST_CASE("cubic_roots finds all real roots") {
  using Roots = std::vector<double>;
  const Roots r = GENERATE(Roots{1, 2, 3}, Roots{-5, 0, 7}, Roots{1e-8, 1, 1e8}, Roots{-1e6, 1e-3, 2e-3},
                           Roots{1, 1, 2}, Roots{-2, 3, 3}, Roots{2, 2, 2}, Roots{0, 0, 0}, Roots{0, 0, 4});
  CAPTURE(r);
  check_roots(cubic_roots(-2.0, 2 * (r[0] + r[1] + r[2]), -2 * (r[0] * r[1] + r[0] * r[2] + r[1] * r[2]),
                          2 * r[0] * r[1] * r[2]),
              r, 1e-7);
}

TEST_CASE("cubic_roots leaves out complex roots, and takes lower degrees") {
  check_roots(cubic_roots(1.0, -2.0, 1.0, -2.0), {2});
  check_roots(cubic_roots(1.0, -1e-9, 1e6, -1e-3), {1e-9});
  check_roots(cubic_roots(0.0, 1.0, -3.0, 2.0), {1, 2});
  check_roots(cubic_roots(0.0, 1.0, 0.0, 1.0), {});
  check_roots(cubic_roots(0.0, 0.0, 2.0, 1.0), {-0.5});
  check_roots(cubic_roots(0.0, 0.0, 0.0, 1.0), {});
}

}  // namespace
}  // namespace quell::test
