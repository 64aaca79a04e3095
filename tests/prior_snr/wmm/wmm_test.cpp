#include <boost/math/distributions/weibull.hpp>
#include <boost/math/special_functions/gamma.hpp>

#include "prior_snr/wmm/bisection.hpp"
#include "support/catch.hpp"
#include "support/signals.hpp"

namespace quell::test {
namespace {

/// One bin of the paper's model, equation by equation, with its symbols.
struct PlainWmmBin {
  static constexpr double alpha = 0.64;
  static constexpr double beta = 2.7;
  static inline const double xi_min = std::pow(10, -1.8);
  static inline const double noisy_gamma = boost::math::tgamma(alpha + 1);
  static inline const double noise_gamma = boost::math::tgamma(alpha / 2 + 1);
  static inline const double speech_gamma = boost::math::tgamma(beta / 2 + 1);
  static inline const double unit_gamma = boost::math::tgamma(beta + 1);

  double p_y = 0, p_n = 0, lambda_n = 0, p_s = 0, mu_1 = 0, lambda_1 = 0, lambda_2 = 1, pi_2 = 0.5, l_2 = 0;

  void average(double y, double noise, double weight) {
    p_y += weight * (std::pow(y, alpha) - p_y);
    p_n += weight * (std::pow(noise, alpha) * noisy_gamma - p_n);
    lambda_n += weight * (noise - lambda_n);
    p_s = std::max(p_y - p_n, std::pow(xi_min, alpha) * p_n);
  }
  void set_quiet_component(double mean_p_s) {
    mu_1 = std::pow(lambda_n * xi_min, alpha / 2) / std::sqrt(mean_p_s);
    lambda_1 = std::pow(mu_1 / speech_gamma, 2 / beta);
  }
  double s_hat(double y) const {
    return std::max((std::pow(y, alpha / 2) - std::pow(lambda_n, alpha / 2) * noise_gamma) / std::sqrt(p_s), mu_1);
  }
  double gamma_2(double s) const {
    const auto density = [s](double lambda) {
      return pdf(boost::math::weibull(2 / beta, std::pow(lambda, beta / 2)), s);
    };
    const double quiet = (1 - pi_2) * density(lambda_1);
    return quiet == 0 ? 1 : pi_2 * density(lambda_2) / (pi_2 * density(lambda_2) + quiet);
  }
  void adjust_weights() {
    const double quiet = std::pow(lambda_1, beta);
    pi_2 = std::clamp((1 / unit_gamma - quiet) / (std::pow(lambda_2, beta) - quiet), 1e-3, 1 - 1e-3);
  }
  double xi(double power, double noise) const {
    const double y = std::pow(power, alpha / 2) / std::sqrt(p_s);
    const double lambda = lambda_n / std::pow(p_s, 1 / alpha);
    const double k_1 = (1 - pi_2) / lambda_1 + pi_2 / lambda_2;
    const double k_2 = (1 - pi_2) / (lambda_1 * lambda_1) + pi_2 / (lambda_2 * lambda_2);
    const double s_map = root_of_equation_17(y, k_1, k_2, lambda);
    return std::max(std::pow(s_map * std::sqrt(p_s), 2 / alpha) / noise, xi_min);
  }
};

template <class T>
void average_plainly(std::vector<PlainWmmBin>& bins, const Frame<T>& frame, double weight) {
  double mean_p_s = 0;
  for (Index k = 0; k < std::ssize(bins); ++k) {
    bins.data()[k].average(frame.periodogram[k], frame.noise_psd[k], weight);
    mean_p_s += bins.data()[k].p_s / static_cast<double>(bins.size());
  }
  for (PlainWmmBin& bin : bins) bin.set_quiet_component(mean_p_s);
}

TEMPLATE_TEST_CASE("The causal WMM follows a plain transcription of Algorithm 1", "", float, double) {
  const double memory_ms = GENERATE(as<double>{}, double{unlimited}, 400.0);
  const FrameLayout layout = paper_layout();
  auto stages = MinimumStatistics<TestType>(layout) |
                WmmSnr<TestType>(layout, {.memory_ms = memory_ms, .peak_cap_db = unlimited, .update_ms = 0});
  std::vector<PlainWmmBin> bins(257);
  double frames = 0;
  double error = 0;
  run_frames(layout, talker(1.2) + white_noise(1.2, 0.01), stages, [&](const Frame<TestType>& frame) {
    average_plainly(bins, frame, std::max(1 / ++frames, 8 / memory_ms));
    for (Index k = 0; k < 257; k += 4) {
      PlainWmmBin& bin = bins.data()[k];
      const double s = bin.s_hat(frame.periodogram[k]);
      const double gamma_2 = bin.gamma_2(s);
      bin.l_2 = (1 - 8 / memory_ms) * bin.l_2 + gamma_2;
      bin.lambda_2 += gamma_2 / bin.l_2 * (std::pow(s, 2 / PlainWmmBin::beta) - bin.lambda_2);
      bin.adjust_weights();
      error += std::abs(std::log(frame.prior_snr[k] / bin.xi(frame.periodogram[k], frame.noise_psd[k])));
    }
  });
  CHECK(error / (65 * frames) < (std::same_as<TestType, float> ? 2e-4 : 1e-8));
}

TEST_CASE("In float the WMM follows double at the ends of its options' ranges, loud or quiet") {
  const WmmOptions options{.alpha = GENERATE(0.2, 1.25), .beta = GENERATE(1.0, 6.0)};
  const double level = GENERATE(1e-5, 32768.0);
  CAPTURE(options.alpha, options.beta, level);
  const FrameLayout layout = paper_layout();
  const Signal noisy = level * (talker(0.7) + white_noise(0.7, 0.01));
  const auto last_snr = [&]<class T>(T /*scalar*/) {
    auto stages = MinimumStatistics<T>(layout) | WmmSnr<T>(layout, options);
    Eigen::ArrayXd snr;
    run_frames(layout, noisy, stages, [&](const Frame<T>& frame) { snr = frame.prior_snr.template cast<double>(); });
    return snr;
  };
  CHECK((last_snr(0.0F) / last_snr(0.0)).log().abs().mean() < 0.01);
}

TEST_CASE("The batch WMM agrees with plain EM over every frame") {
  const FrameLayout layout = paper_layout();
  const Signal noisy = talker(3) + white_noise(3, 0.01);
  auto stages = MinimumStatistics<double>(layout) | WmmFit<double>(layout, {.peak_cap_db = unlimited});
  std::vector<PlainWmmBin> bins(257);
  double frames = 0;
  run_frames(layout, noisy, stages, [&](const Frame<double>& frame) { average_plainly(bins, frame, 1 / ++frames); });
  const WmmModel<double> model = stages.get<WmmFit<double>>().model();

  const auto powers = periodograms(layout, noisy);
  for (const Index k : {10, 25, 60}) {
    PlainWmmBin& bin = bins.data()[k];
    for (int step = 0; step < 40; ++step) {
      double l_2 = 0;
      double sum = 0;
      for (const auto& power : powers) {
        const double s = bin.s_hat(power.data()[k]);
        l_2 += bin.gamma_2(s);
        sum += bin.gamma_2(s) * std::pow(s, 2 / PlainWmmBin::beta);
      }
      bin.lambda_2 = sum / l_2;
      bin.pi_2 = l_2 / frames;
    }
    bin.adjust_weights();
    CHECK(model.lambda_2[k] / bin.lambda_2 == within(0.03, 1));
    CHECK(model.pi_2[k] / bin.pi_2 == within(0.08, 1));
  }
}

TEST_CASE("The WMM forgets a loud past and a click, unless told to be the paper's", "[heavy]") {
  const FrameLayout layout = paper_layout();
  const Signal quiet = talker(6) + white_noise(6, 0.02);
  const bool click = GENERATE(false, true);
  CAPTURE(click);
  Signal event = click ? quiet : 30 * quiet;
  if (click) event[5000] = 1e4;

  const auto trace_db = [&](const WmmOptions& options) {
    const auto output_after = [&](const Signal& past) {
      Stream stream(layout,
                    MinimumStatistics<float>(layout) | WmmSnr<float>(layout, options) | WienerGain<float>(layout),
                    {.skip_near_silence = false});  // the estimator itself must recover
      stream.prime(past);
      Signal output(quiet.size());
      for (int i = 0; i < (click ? 2 : 12); ++i) stream.process(quiet, output);
      return output;
    };
    return power_db(output_after(event) - output_after(quiet)) - power_db(quiet);
  };
  CHECK(trace_db({}) < -25);
  CHECK(trace_db({.memory_ms = unlimited, .peak_cap_db = unlimited}) > trace_db({}) + 10);
}

}  // namespace
}  // namespace quell::test
