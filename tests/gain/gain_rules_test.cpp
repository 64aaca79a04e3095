#include <boost/math/special_functions/bessel.hpp>
#include <boost/math/special_functions/expint.hpp>
#include <numbers>

#include "support/catch.hpp"
#include "support/signals.hpp"

namespace quell::test {
namespace {

/// The worst relative error over a grid of a priori and a posteriori SNRs.
template <class Rule, class Exact>
double worst_gain_error(Exact exact) {
  using T = typename Rule::Scalar;
  FrameStorage<T> storage(paper_layout());
  Frame<T>& frame = storage.frame();
  for (Index k = 0; k < 257; ++k) frame.periodogram[k] = static_cast<T>(std::pow(10, -5 + static_cast<double>(k) / 32));
  double worst = 0;
  for (int xi_db = -40; xi_db <= 40; xi_db += 5) {
    const double xi = db_to_power(xi_db);
    frame.prior_snr = static_cast<T>(xi);
    Rule(paper_layout()).process(frame);
    for (Index k = 0; k < 257; ++k) {
      worst = std::max(worst, std::abs(frame.gain[k] / std::min(exact(xi / (1 + xi), frame.periodogram[k]), 1.0) - 1));
    }
  }
  return worst;
}

TEMPLATE_TEST_CASE("The gain rules agree with Boost.Math", "", float, double) {
  CHECK(worst_gain_error<WienerGain<TestType>>([](double w, double) { return w; }) < 1e-6);
  CHECK(worst_gain_error<LogSpectralAmplitudeGain<TestType>>(
            [](double w, double gamma) { return w * std::exp(boost::math::expint(1, w * gamma) / 2); }) < 1e-4);
  CHECK(worst_gain_error<MmseAmplitudeGain<TestType>>([](double w, double gamma) {
          const double v = w * gamma;
          const double bessels =
              (1 + v) * boost::math::cyl_bessel_i(0, v / 2) + v * boost::math::cyl_bessel_i(1, v / 2);
          return std::sqrt(std::numbers::pi * v) / (2 * gamma) * std::exp(-v / 2) * bessels;
        }) < 1e-4);
}

TEST_CASE("The attenuation limit starts at its value, glides to a new one, and ignores nonsense") {
  const FrameLayout layout = paper_layout();
  AttenuationLimit<float> limit(layout, {.max_attenuation_db = 20});
  FrameStorage<float> storage(layout);
  const auto next_floor = [&] {
    storage.frame().gain = 0;
    limit.process(storage.frame());
    return storage.frame().gain[7];
  };
  limit.set_max_attenuation_db(std::numeric_limits<double>::quiet_NaN());
  limit.set_max_attenuation_db(-3);
  CHECK(next_floor() == Approx(0.1));
  limit.set_max_attenuation_db(0);
  CHECK(next_floor() == within(0.01, 1 - 0.9 * std::exp(-8.0 / 40)));
  for (int frame = 0; frame < 80; ++frame) next_floor();
  CHECK(next_floor() == 1);
  CHECK_THROWS_AS(AttenuationLimit<float>(layout, {-1}), std::invalid_argument);
}

TEST_CASE("The high-pass halves its cutoff and leaves the voice alone") {
  FrameStorage<float> storage(paper_layout());
  HighPass<float>(paper_layout(), {.cutoff_hz = 62.5}).process(storage.frame());
  CHECK(storage.frame().gain[1] < 0.01);
  CHECK(storage.frame().gain[2] == Approx(0.5));
  CHECK(storage.frame().gain.tail(253).minCoeff() > 0.99);
}

}  // namespace
}  // namespace quell::test
