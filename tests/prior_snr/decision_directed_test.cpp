#include "support/catch.hpp"
#include "support/signals.hpp"

namespace quell::test {
namespace {

TEST_CASE("The decision-directed rule uses the previous gain from before the limit") {
  const FrameLayout layout = paper_layout();
  Eigen::ArrayXd previous_snr = Eigen::ArrayXd::Zero(layout.bins());
  double worst = 0;
  const auto check = [&](const Frame<double>& frame) {
    const Eigen::ArrayXd gamma = frame.periodogram / frame.noise_psd;
    const Eigen::ArrayXd xi = (0.98 * previous_snr + 0.02 * (gamma - 1).max(0)).max(std::pow(10, -1.8));
    worst = std::max(worst, (frame.prior_snr / xi - 1).abs().maxCoeff());
    previous_snr = frame.gain.square() * gamma;
  };
  auto stages = MinimumStatistics<double>(layout) | DecisionDirectedSnr<double>(layout) | WienerGain<double>(layout) |
                check | AttenuationLimit<double>(layout, {.max_attenuation_db = 3});
  run_frames(layout, talker(1) + white_noise(1, 0.01), stages, [](const Frame<double>&) {});
  CHECK(previous_snr.maxCoeff() > 0);
  CHECK(worst < 1e-9);
}

TEST_CASE("The maximum-likelihood SNR is the mean of five frames and three bins over the noise, less one") {
  const FrameLayout layout = paper_layout();
  auto stages = MinimumStatistics<double>(layout) | MaximumLikelihoodSnr<double>(layout);
  std::vector<double> recent;
  run_frames(layout, talker(1) + white_noise(1, 0.01), stages, [&](const Frame<double>& frame) {
    recent.push_back(frame.periodogram.segment(19, 3).mean());
    if (recent.size() < 5) return;
    const double power = Eigen::Map<Eigen::ArrayXd>(&recent.back() - 4, 5).mean();
    REQUIRE(frame.prior_snr[20] == Approx(std::max(power / frame.noise_psd[20] - 1, std::pow(10, -1.8))));
  });
}

}  // namespace
}  // namespace quell::test
