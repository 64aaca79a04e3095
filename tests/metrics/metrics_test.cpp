#include "support/catch.hpp"
#include "support/signals.hpp"

namespace quell::test {
namespace {

TEST_CASE("The errors of an SNR estimate, worked by hand") {
  SnrError error;
  CHECK(error.itakura_saito_distance() == 0);
  error.add(10, 1);
  error.add(1, 1);
  CHECK(error.itakura_saito_distance() == Approx((9 - std::log(10)) / 2));
  CHECK(error.log_error_variance() == Approx(25));
  CHECK(error.log_spectral_distortion_db() == Approx(std::sqrt(50)));

  SnrError floored;
  floored.add(1e-3, 0);
  CHECK(floored.log_spectral_distortion_db() == 0);
  CHECK(std::isfinite(floored.itakura_saito_distance()));
}

TEST_CASE("Segmental SNR clamps each segment and skips digital silence") {
  SegmentalSnr snr(8000);
  CHECK_FALSE(snr.db());
  for (const auto& [clean, processed] : {std::pair{1.0, 1.1}, {1, 1}, {0, 1}, {0, 0}}) {
    for (int i = 0; i < 160; ++i) snr.add(clean, processed);
  }
  CHECK(snr.db().value() == Approx((20 + 35 - 10) / 3.0));
}

TEST_CASE("SI-SDR ignores scale and DC") {
  const Signal clean = tone(1, 100, 1);
  CHECK(si_sdr_db(clean, 3 * (clean + tone(1, 300, 0.1)) + tone(1, 0, 0.5)) == within(1e-3, 20));
  CHECK(si_sdr_db(clean, clean) == Approx(120));
  SiSdr silent;
  silent.add(0, 1);
  CHECK_FALSE(silent.db());
}

}  // namespace
}  // namespace quell::test
