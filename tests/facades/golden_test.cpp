#include <random>

#include "support/catch.hpp"
#include "support/signals.hpp"

namespace quell::test {
namespace {

/// What release 0.1.0 left of the noise in each half second: the output's projection on it, which any change of any
/// gain moves.
struct Golden {
  Method method;
  bool causal;
  std::array<double, 8> noise_left;
};

TEST_CASE("The papers' methods give what they gave when they were released") {
  const std::vector<Golden> goldens{
      {Method::wmm, true, {0.084688, 0.103616, 0.177756, 0.030237, 0.089816, 0.157027, 0.064012, 0.189951}},
      {Method::wmm, false, {0.125440, 0.122873, 0.176431, 0.028373, 0.090794, 0.156590, 0.074878, 0.195584}},
      {Method::wmm_batch, false, {0.165869, 0.171415, 0.221772, 0.065817, 0.121341, 0.201719, 0.112372, 0.224994}},
      {Method::dd_lsa, true, {0.223892, 0.252638, 0.308584, 0.128384, 0.169834, 0.283923, 0.184110, 0.277798}},
      {Method::dd_lsa, false, {0.210407, 0.247370, 0.306850, 0.134763, 0.164637, 0.277235, 0.181151, 0.275071}},
      {Method::ms_wiener, true, {0.314202, 0.400894, 0.480045, 0.323577, 0.321909, 0.447630, 0.373107, 0.449211}},
  };
  std::minstd_rand random(1);  // unlike a distribution, the same in every standard library
  Signal noise(samples_in(4));
  for (float& sample : noise) sample = static_cast<float>(0.05 * (static_cast<double>(random()) / 2147483647 - 0.5));
  const Signal noisy = noise + real_speech();

  for (const Golden& golden : goldens) {
    DenoiserOptions options{.sample_rate = rate, .method = golden.method, .causal = golden.causal};
    if (golden.method == Method::ms_wiener) options.max_attenuation_db = unlimited;
    const Signal output = denoise(noisy, options);
    for (std::size_t part = 0; part < golden.noise_left.size(); ++part) {
      CAPTURE(golden.method, golden.causal, part);
      double left = 0;
      double all = 0;
      for (std::size_t i = part * samples_in(0.5); i < (part + 1) * samples_in(0.5); ++i) {
        left += double{output[i]} * noise[i];
        all += double{noise[i]} * noise[i];
      }
      CHECK(left / all == within(5e-5, golden.noise_left[part]));
    }
  }
}

}  // namespace
}  // namespace quell::test
