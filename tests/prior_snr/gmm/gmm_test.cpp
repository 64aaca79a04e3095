#include <boost/math/distributions/normal.hpp>
#include <boost/math/quadrature/gauss_kronrod.hpp>

#include "support/catch.hpp"
#include "support/signals.hpp"

namespace quell::test {
namespace {

LogPowerHistogram levels_from(std::initializer_list<Gaussian> components, double cell_db) {
  LogPowerHistogram histogram(cell_db);
  for (const Gaussian& component : components) {
    const boost::math::normal normal(component.mean_db, std::sqrt(component.variance));
    const auto count = static_cast<int>(4000 * component.weight);
    for (int i = 0; i < count; ++i) histogram.add(quantile(normal, (i + 0.5) / count));
  }
  return histogram;
}

TEST_CASE("The mixture fit finds two known Gaussians, at any cell size") {
  const double cell_db = GENERATE(0.25, 2.0);
  const LogPowerMixture fit = fit_mixture(levels_from({{0.3, -60, 4}, {0.7, -35, 36}}, cell_db), {.em_steps = 20});
  CHECK(fit.noise.weight == within(0.005, 0.3));
  CHECK(fit.noise.mean_db == within(0.1, -60));
  CHECK(fit.noise.variance == within(0.3, 4));
  CHECK(fit.noisy_speech.mean_db == within(0.1, -35));
  CHECK(fit.noisy_speech.variance == within(1, 36));
}

TEST_CASE("One cluster is all noise, and no levels are no fault") {
  LogPowerHistogram histogram(0.25);
  CHECK(fit_mixture(histogram).noisy_speech.weight == 0);
  for (int i = 0; i < 100; ++i) histogram.add(-30);
  const LogPowerMixture fit = fit_mixture(histogram);
  CHECK(fit.noise.mean_db == Approx(-30));
  CHECK(fit.noisy_speech.weight == 0);
  CHECK(easy_segmental_snr_db(fit) == within(1e-9, 0));
  CHECK(compensated_segmental_snr_db(fit) == within(1e-3, -8.28));  // the series at r = 0.12
}

TEST_CASE("The compensation mode is the expectation of equation 8") {
  const double distance_db = GENERATE(4.0, 8.0, 20.0);
  const double extra_variance = GENERATE(-3.0, 1.0, 30.0, 200.0);
  CAPTURE(distance_db, extra_variance);
  double expected = 0;
  for (int i = 0; i < 2000; ++i) {
    const double spread = std::sqrt(std::max(extra_variance, 0.0)) * quantile(boost::math::normal(), (i + 0.5) / 2000);
    expected += power_to_db(db_to_power(std::max(distance_db + spread, 0.521)) - 1) / 2000;
  }
  const LogPowerMixture mixture{{0.5, -50, 5}, {0.5, -50 + distance_db, 5 + extra_variance}};
  CHECK(easy_segmental_snr_db(mixture) == Approx(distance_db));
  CHECK(compensated_segmental_snr_db(mixture) == within(0.3, expected));
}

TEST_CASE("Past the series' range, the compensation mode agrees with Boost.Math's quadrature") {
  const double distance_db = GENERATE(0.6, 4.0, 20.0, 60.0);
  const double extra_variance = GENERATE(0.0, 30.0, 200.0, 1000.0) + 1.5 * distance_db;
  CAPTURE(distance_db, extra_variance);
  const boost::math::normal ratio_db(distance_db, std::sqrt(extra_variance));
  const double least_db = 0.12 / nepers_per_db;
  const auto snr_db = [](double db) { return power_to_db(db_to_power(db) - 1); };
  const auto weighted = [&](double db) { return pdf(ratio_db, db) * snr_db(db); };
  const double expected = cdf(ratio_db, least_db) * snr_db(least_db) +
                          boost::math::quadrature::gauss_kronrod<double, 31>::integrate(weighted, least_db, 400.0);
  const LogPowerMixture mixture{{0.5, -80, 5}, {0.5, -80 + distance_db, 5 + extra_variance}};
  CHECK(compensated_segmental_snr_db(mixture) == within(0.01, expected));
}

TEST_CASE("The easy mode reads the step between two levels") {
  BroadbandLevels<float> levels(rate);
  levels.push(join({white_noise(2, 0.01), Signal(5000), white_noise(2, 0.1)}));
  const LogPowerMixture fit = fit_mixture(levels.histogram());
  CHECK(easy_segmental_snr_db(fit) == within(0.2, 20));
  CHECK(fit.noise.mean_db == within(0.3, -40));
}

TEST_CASE("The sub-band rules are the MAP estimate and the CDF mapping") {
  const LogPowerMixture mixture{{0.5, -40, 9}, {0.5, -25, 25}};
  const auto tnr_db = [&](SubbandRule rule, double level_db) {
    SubbandModel<double> model(paper_layout(), {.rule = rule, .smoothing_ms = 0});
    FrameStorage<double> storage(paper_layout());
    storage.frame().periodogram = db_to_power(level_db);
    model.set_mixture(9, mixture);
    model.measure(storage.frame());
    model.estimate_snr(storage.frame());
    return power_to_db(storage.frame().prior_snr[9] + 1);
  };
  const boost::math::normal noise(-40, 3);
  const boost::math::normal noisy(-25, 5);
  const boost::math::normal tnr(15, 4);
  const double level_db = GENERATE(-35.0, -25.0, -12.0);
  CHECK(tnr_db(SubbandRule::cdf, level_db) == Approx(quantile(tnr, cdf(noisy, level_db))));

  const auto posterior = [&](double r) { return pdf(noise, level_db - r) * pdf(tnr, r); };
  const double best = tnr_db(SubbandRule::map, level_db);
  CHECK(posterior(best) > std::max(posterior(best - 0.01), posterior(best + 0.01)));
}

TEMPLATE_TEST_CASE("Bins that are fitted side by side get what each would get alone", "", float, double) {
  const FrameLayout layout = paper_layout();
  SubbandFit<TestType> fit(layout, {.smoothing_ms = 0});
  SubbandModel<TestType> alone(layout, {.smoothing_ms = 0});
  std::vector histograms(257, LogPowerHistogram(2));
  FrameStorage<TestType> storage(layout);
  Frame<TestType>& last = storage.frame();
  run_frames(layout, talker(2) + white_noise(2, 0.003), fit, [&](const Frame<TestType>& frame) {
    const Bins<TestType>& level_db = alone.measure(frame);
    for (Index bin = 0; bin < 257; ++bin) histograms.data()[bin].add(level_db[bin]);
    last.periodogram = 10 * frame.periodogram;
  });
  for (Index bin = 0; bin < 257; ++bin) alone.set_mixture(bin, fit_mixture(histograms.data()[bin]));

  const auto total_over_noise = [&](const SubbandModel<TestType>& model) -> Eigen::ArrayXd {
    FittedGmmSnr<TestType>(model).process(last);
    return last.prior_snr.template cast<double>() + 1;
  };
  CHECK((total_over_noise(fit.model()) / total_over_noise(alone)).log().abs().maxCoeff() < 1e-3);
}

TEST_CASE("On line, the sub-band estimator comes near the whole-recording fit") {
  const Signal clean = talker(12);
  const Signal noisy = clean + white_noise(12, 0.03);
  const DenoiserOptions options{.sample_rate = rate, .method = GENERATE(Method::gmm_map, Method::gmm_cdf)};
  const auto quality = [&](const Signal& output) { return si_sdr_db(between(clean, 6, 12), between(output, 6, 12)); };
  CHECK(quality(denoise(noisy, options)) > quality(noisy) + 3);
  CHECK(quality(live(noisy, options)) == within(1, quality(denoise(noisy, options))));
}

}  // namespace
}  // namespace quell::test
