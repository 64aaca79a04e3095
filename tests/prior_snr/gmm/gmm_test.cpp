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

TEMPLATE_TEST_CASE("The normal tail and its inverse agree with Boost.Math", "", float, double) {
  for (double z = -4; z <= 12; z += 0.125) {
    CAPTURE(z);
    const double tail = cdf(complement(boost::math::normal(), z));
    const double found = normal_tail(Pack<TestType>(z)).first();
    CHECK(quantile(complement(boost::math::normal(), found)) == within(0.01, z));
    CHECK(inverse_normal_tail(Pack<TestType>(tail)).first() == within(0.001, z));
  }
}

/// Of a level, in a bin that is noise at -40 +- 3 dB for 40 % of the time and speech at -25 +- 5 dB for the rest.
double tnr_db(SubbandRule rule, double level_db) {
  SubbandModel<double> model(paper_layout(), {.rule = rule, .smoothing_ms = 0, .min_snr_db = -60});
  FrameStorage<double> storage(paper_layout());
  storage.frame().periodogram = db_to_power(level_db);
  model.set_mixture(9, {{0.4, -40, 9}, {0.6, -25, 25}});
  model.measure(storage.frame());
  model.estimate_snr(storage.frame());
  return power_to_db(storage.frame().prior_snr[9] + 1);
}

TEST_CASE("The sub-band rules are the MAP estimate and the CDF mapping") {
  const boost::math::normal noise(-40, 3);
  const boost::math::normal noisy(-25, 5);
  const boost::math::normal tnr(15, 4);
  const double level_db = GENERATE(-33.0, -25.0, -12.0);
  const double observed_cdf = 0.4 * cdf(noise, level_db) + 0.6 * cdf(noisy, level_db);
  CHECK(0.4 + 0.6 * cdf(tnr, tnr_db(SubbandRule::cdf, level_db)) == within(2e-4, observed_cdf));

  const auto posterior = [&](double r) { return pdf(noise, level_db - r) * pdf(tnr, r); };
  const double best = tnr_db(SubbandRule::map, level_db);
  CHECK(posterior(best) > std::max(posterior(best - 0.01), posterior(best + 0.01)));
}

TEST_CASE("CDF mapping takes the quietest frames, as many as the noise's weight, for pauses") {
  CHECK(tnr_db(SubbandRule::cdf, GENERATE(-200.0, -50.0, -40.0, -35.0)) == within(1e-4, 0));
}

TEST_CASE("CDF mapping silences a pause, as far as its limit lets it, on line too") {
  const Signal noisy = join({talker(8), Signal(samples_in(1))}) + white_noise(9, 0.005);
  const bool causal = GENERATE(false, true);
  const auto drop_db = [&](std::optional<double> limit_db) {
    const Signal output = denoise(
        noisy, {.sample_rate = rate, .method = Method::gmm_cdf, .max_attenuation_db = limit_db, .causal = causal});
    return band_db(between(noisy, 8.2, 9), 200, 3000) - band_db(between(output, 8.2, 9), 200, 3000);
  };
  CHECK(drop_db(unlimited) > 11);  // with the speech's Gaussian alone as F_x, it is under 9
  CHECK(drop_db({}) == within(1.5, 9));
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

TEST_CASE("On line, the whole spectrum knows of the first sound within 200 ms") {
  GmmSnr<float> estimator(paper_layout());
  Index bins_let_through = 0;
  run_frames(paper_layout(), join({white_noise(0.4, 0.001), white_noise(0.2, 0.03, 2)}), estimator,
             [&](const Frame<float>& frame) { bins_let_through = (frame.prior_snr > 10).count(); });
  CHECK(bins_let_through > 230);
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
