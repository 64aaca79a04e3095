#include <numeric>

#include "support/catch.hpp"
#include "support/signals.hpp"

namespace quell::test {
namespace {

/// Martin's algorithm, one bin at a time and in plain powers, for a hop of 16 ms: U = 8, V = 12.
class PlainMinimumStatistics {
 public:
  explicit PlainMinimumStatistics(const Bins<double>& start) {
    for (const double n : start) bins_.push_back({n, n, 1.09 * n * n, n, n, std::vector(8, n)});
  }

  double noise(std::size_t bin) const { return bins_[bin].n; }

  void process(const Bins<double>& y) {
    const auto sum = [&](double Bin::* field) {
      return std::accumulate(bins_.begin(), bins_.end(), 0.0, [&](double s, const Bin& b) { return s + b.*field; });
    };
    alpha_c_ = 0.7 * alpha_c_ + 0.3 * std::max(1 / (1 + std::pow(sum(&Bin::p) / y.sum() - 1, 2)), 0.7);
    const double least = std::min(0.3, std::pow(sum(&Bin::p) / sum(&Bin::n), -0.25));
    Index k = 0;
    for (Bin& b : bins_) {
      const double alpha = std::max(0.96 * alpha_c_ / (1 + std::pow(b.p / b.n - 1, 2)), least);
      const double beta = std::min(alpha * alpha, 0.8);
      b.p = alpha * b.p + (1 - alpha) * y[k++];
      b.mean = beta * b.mean + (1 - beta) * b.p;
      b.mean_square = beta * b.mean_square + (1 - beta) * b.p * b.p;
      b.q = std::min((b.mean_square - b.mean * b.mean) / (2 * b.n * b.n), 0.5);
    }
    const double mean_q = sum(&Bin::q) / static_cast<double>(bins_.size());
    for (Bin& b : bins_) search(b, mean_q);
    ++frame_;
  }

 private:
  struct Bin {
    double p, mean, mean_square, n, p_min;
    std::vector<double> ring;
    double q = 0, a = 1e30, a_sub = 1e30;
    bool flag = false;
  };

  void search(Bin& b, double mean_q) const {
    const auto unbiased = [&](double n, double m) {
      return b.p * (1 + 2.12 * std::sqrt(mean_q)) * (1 + 2 * (n - 1) * (1 - m) / (1 / b.q - 2 * m));
    };
    const bool is_new = unbiased(96, 0.875) < b.a;
    if (is_new) b.a = unbiased(96, 0.875);
    if (is_new) b.a_sub = unbiased(12, 0.6332);
    if (frame_ % 12 == 11) {
      b.ring[frame_ / 12 % 8] = b.a;
      b.p_min = *std::min_element(b.ring.begin(), b.ring.end());
      const double slope = mean_q < 0.03 ? 8 : mean_q < 0.05 ? 4 : mean_q < 0.06 ? 2 : 1.2;
      if (b.flag && !is_new && b.p_min < b.a_sub && b.a_sub < slope * b.p_min) b.ring.assign(8, b.p_min = b.a_sub);
      b.a = 1e30;
      b.flag = false;
    } else if (frame_ % 12 != 0) {
      b.flag = b.flag || is_new;
      b.n = b.p_min = std::min(b.a_sub, b.p_min);
    }
  }

  std::vector<Bin> bins_;
  double alpha_c_ = 1;
  std::size_t frame_ = 0;
};

TEST_CASE("Minimum statistics follows a plain transcription of the paper") {
  const FrameLayout layout({.sample_rate = rate});
  MinimumStatistics<double> tracker(layout);
  std::optional<PlainMinimumStatistics> plain;
  double worst = 0;
  const Signal noise = join({white_noise(2, 0.01), white_noise(3, 0.02, 2)});
  run_frames(layout, talker(5) + noise, tracker, [&](const Frame<double>& frame) {
    if (plain) plain->process(frame.periodogram);
    if (frame.index == layout.frames_in(100)) plain.emplace(frame.noise_psd);
    for (Index bin = 0; plain && bin < layout.bins(); ++bin) {
      worst = std::max(worst, std::abs(frame.noise_psd[bin] / plain->noise(static_cast<std::size_t>(bin)) - 1));
    }
  });
  REQUIRE(plain);
  CHECK(worst < 1e-6);
}

TEST_CASE("Minimum statistics on white noise has the known bias, spread and delay") {
  MinimumStatistics<float> tracker(paper_layout());
  double followed_at_s = 0;
  run_frames(paper_layout(), join({white_noise(6, 0.1), white_noise(4, 0.316, 2)}), tracker,
             [&](const Frame<float>& frame) {
               const Eigen::ArrayXf error_db = 10 * (frame.noise_psd.segment(2, 253) / 0.01F).log10();
               if (frame.index == 700) {
                 CHECK(error_db.mean() == within(0.4, 0));
                 CHECK(std::sqrt((error_db - error_db.mean()).square().mean()) == within(0.25, 0.7));
               }
               if (error_db.mean() < 7) followed_at_s = frame.time_s;
             });
  CHECK(followed_at_s - 6 == within(0.4, 1.6));
}

}  // namespace
}  // namespace quell::test
