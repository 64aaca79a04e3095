#include "support/allocations.hpp"
#include "support/catch.hpp"
#include "support/signals.hpp"

namespace quell::test {
namespace {

double snr_of(View signal, int sample_rate = rate) { return estimate_snr(signal, sample_rate).snr_db.value(); }

/// White noise at an SNR against `talker`.
Signal noise_at(double snr_db, double seconds) { return white_noise(seconds, 0.05 * db_to_amplitude(-snr_db)); }

TEST_CASE("The meter reads the true SNR and noise level") {
  const double snr_db = GENERATE(-5.0, 5.0, 20.0);
  const double seconds = GENERATE(3.0, 30.0);
  CAPTURE(snr_db, seconds);
  const SnrEstimate estimate = estimate_snr(talker(seconds) + noise_at(snr_db, seconds), rate);
  REQUIRE(estimate.status == SnrStatus::ok);
  CHECK(estimate.snr_db.value() == within(1, snr_db));
  CHECK(estimate.noise_dbfs.value() == within(1, -26 - snr_db));
}

TEST_CASE("Long pauses lower the SNR, but not the active or the segmental one") {
  const SnrEstimate busy = estimate_snr(talker(8) + noise_at(15, 8), rate);
  const SnrEstimate sparse = estimate_snr(join({talker(8), Signal(samples_in(24))}) + noise_at(15, 32), rate);
  CHECK(sparse.snr_db.value() == within(0.5, busy.snr_db.value() - 6));
  CHECK(sparse.active_snr_db.value() == within(0.5, busy.active_snr_db.value()));
  CHECK(sparse.segmental_snr_db.value() == within(0.5, busy.segmental_snr_db.value()));
  CHECK(sparse.speech_fraction.value() == within(0.02, busy.speech_fraction.value() / 4));
  CHECK(busy.speech_fraction.value() == within(0.1, 0.85));
}

TEST_CASE("Digital silence and DC do not change the reading") {
  const Signal noisy = real_speech() + white_noise(8, 0.01);
  const Signal zeros(31001);
  const Signal head(noisy.begin(), noisy.begin() + 50001);
  const Signal tail(noisy.begin() + 50001, noisy.end());
  CHECK(snr_of(join({zeros, noisy, zeros})) == within(0.3, snr_of(noisy)));
  CHECK(snr_of(join({head, zeros, tail})) == within(0.3, snr_of(noisy)));
  CHECK(snr_of(noisy + tone(8, 0, 0.3)) == within(0.1, snr_of(noisy)));
}

TEST_CASE("Where there is no SNR, the status says why") {
  const SnrMethod method = GENERATE(SnrMethod::standard, SnrMethod::gmm_easy, SnrMethod::gmm_compensated);
  const auto status_of = [&](const Signal& signal) {
    const SnrEstimate estimate = estimate_snr(signal, rate, method);
    CHECK(estimate.snr_db.has_value() == (estimate.status == SnrStatus::ok));
    return estimate.status;
  };
  CHECK(status_of(Signal(40000)) == SnrStatus::silent);
  CHECK(status_of(Signal(40000, 0.1F)) == SnrStatus::silent);
  CHECK(status_of(white_noise(20, 0.1)) == SnrStatus::no_speech);
  CHECK(status_of(tone(3, 50, 0.1) + tone(3, 440, 0.1) + white_noise(3, 1e-3)) == SnrStatus::no_speech);
  CHECK(status_of({}) == SnrStatus::too_short);
  CHECK(status_of(talker(0.24, {.lead_s = 0}) + noise_at(10, 1)) == SnrStatus::too_short);
  CHECK(status_of(join({talker(0.2, {.lead_s = 0}) + noise_at(10, 1), Signal(40000)})) == SnrStatus::too_short);
  CHECK(status_of(talker(1) + noise_at(10, 1)) == SnrStatus::ok);
}

TEST_CASE("The reading does not depend on level or rate") {
  const Signal noisy = real_speech() + white_noise(8, 0.01);
  for (const double scale : {1e-5, 32768.0}) CHECK(snr_of(scale * noisy) == within(0.1, snr_of(noisy)));
  const auto snr_at = [](int sample_rate) {
    return snr_of(talker(5, {.sample_rate = sample_rate}) + white_noise(5, 0.015, 1, sample_rate), sample_rate);
  };
  for (const int sample_rate : {8000, 44100, 48000}) CHECK(snr_at(sample_rate) == within(0.5, snr_at(rate)));
}

TEST_CASE("Flat and dynamic speech read alike, and clean speech reads high") {
  CHECK(snr_of(talker(8, {.range_db = 35}) + noise_at(10, 8)) ==
        within(1.5, snr_of(talker(8, {.range_db = 0}) + noise_at(10, 8))));
  const double clean_db = snr_of(talker(8) + noise_at(GENERATE(45.0, 90.0), 8));
  CHECK(clean_db >= 25);
  CHECK(clean_db <= 120);
}

TEST_CASE("A stream reads the same as the whole, in fixed memory, however often it is asked") {
  const SnrMethod method = GENERATE(SnrMethod::standard, SnrMethod::gmm_compensated);
  Signal noisy = talker(25) + noise_at(10, 25);
  noisy[777] = std::numeric_limits<float>::quiet_NaN();
  SnrMeter<float> meter({.sample_rate = rate, .method = method});
  meter.push(white_noise(13, 1));
  meter.reset();
  CHECK(allocations_in([&] {
          for (std::size_t at = 0; at < noisy.size(); at += 625) {
            meter.push(View(noisy).subspan(at, 625));
            if (at % 40000 == 0) meter.estimate();
          }
        }).calls == 0);
  const SnrEstimate whole = estimate_snr(noisy, rate, method);
  CHECK(meter.estimate().snr_db == whole.snr_db);
  CHECK(meter.estimate().segmental_snr_db == whole.segmental_snr_db);
  CHECK(estimate_snr(std::vector<double>(noisy.begin(), noisy.end()), rate, method).snr_db.value() ==
        within(0.01, whole.snr_db.value()));
}

}  // namespace
}  // namespace quell::test
