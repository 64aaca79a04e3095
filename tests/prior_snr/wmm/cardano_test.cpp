#include "prior_snr/wmm/bisection.hpp"
#include "support/catch.hpp"
#include "support/signals.hpp"

namespace quell::test {
namespace {

/// The cubic is in a form that does not cancel.
double exact_root(long double a, long double b) {
  return root_by_bisection([=](long double t) { return (1 - t) * t * (a * (1 - t) - b * t) + 0.5L - t; }, 1);
}

TEMPLATE_TEST_CASE("The WMM's root is accurate for a and b from 1e-10 to 1e14, and at 0", "", float, double) {
  constexpr Index side = 73;
  const auto on_grid = [](Index i) { return static_cast<TestType>(i == 0 ? 0 : std::pow(10, -10 + (i - 1) / 2.95)); };
  PaddedArray<TestType> a(side * side);
  PaddedArray<TestType> b(side * side);
  PaddedArray<TestType> t(side * side);
  for (Index i = 0; i < t.size(); ++i) {
    a[i] = on_grid(i / side);
    b[i] = on_grid(i % side);
  }
  WmmCubic<TestType>(t.size()).solve(a, b, t);
  REQUIRE(t.allFinite());
  double worst = 0;
  for (Index i = 0; i < t.size(); ++i) worst = std::max(worst, std::abs(t[i] / exact_root(a[i], b[i]) - 1));
  CHECK(worst < (std::same_as<TestType, float> ? 1e-5 : 1e-11));
}

TEMPLATE_TEST_CASE("Step 5 of the WMM solves equation 17 as it is printed", "", float, double) {
  const double lambda_1 = GENERATE(1e-6, 0.01, 0.5);
  const double lambda_n_alpha = GENERATE(1e-5, 0.3, 60.0);
  constexpr double lambda_2 = 0.8;
  constexpr double pi_2 = 0.3;
  WmmModel<TestType> model(paper_layout(), {});
  model.lambda_n_alpha.fill(lambda_n_alpha);
  model.normaliser.fill(4);
  model.k_2_over_k_1.fill(WmmEquations<TestType>::k_2_over_k_1(pi_2, lambda_1, lambda_2).first());
  PaddedArray<TestType> magnitude(257, 1);
  for (Index bin = 0; bin < 257; ++bin) magnitude[bin] = std::pow(10, -5 + bin / 32.0);
  detail::wmm::MapEstimator<TestType> map(257);
  const Bins<TestType>& speech = map.speech_magnitude(model, magnitude);

  const long double k_1 = (1 - pi_2) / lambda_1 + pi_2 / lambda_2;
  const long double k_2 = (1 - pi_2) / (lambda_1 * lambda_1) + pi_2 / (lambda_2 * lambda_2);
  Eigen::ArrayXd error(257);
  for (Index bin = 0; bin < 257; ++bin)
    error[bin] = 4 * speech[bin] / root_of_equation_17(4 * magnitude[bin], k_1, k_2, lambda_n_alpha) - 1;
  CHECK((error.abs() < (std::same_as<TestType, float> ? 1e-5 : 1e-10)).all());
}

}  // namespace
}  // namespace quell::test
