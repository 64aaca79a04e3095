/* The C library, from C99. It needs no test framework, so it also runs under qemu, Wine and Node.
 * With an argument, it also checks that the library chose that instruction set. */

#include <math.h>
#include <quell/quell.h>
#include <stdio.h>
#include <string.h>

enum { rate = 16000, frames = 3 * rate, latency = 512 };

static int failures = 0;
static float clean[frames], noise[frames], noisy[frames], expected[frames], actual[2 * frames];

static void check(int holds, const char* text, int line) {
  if (!holds) printf("line %d: %s (last error: %s)\n", line, text, quell_last_error());
  failures += !holds;
}
#define CHECK(condition) check(condition, #condition, __LINE__)
#define CHECK_OK(call) CHECK((call) == QUELL_OK)
#define CHECK_REFUSED(call, words) CHECK((call) == QUELL_INVALID_ARGUMENT && strstr(quell_last_error(), words) != NULL)

static void read_speech_and_add_noise(void) {
  static int16_t pcm[frames];
  FILE* const file = fopen(QUELL_SPEECH, "rb");
  /* Any even place after the header is the start of a sample. */
  CHECK(file != NULL && fseek(file, 1024, SEEK_SET) == 0 && fread(pcm, sizeof *pcm, frames, file) == frames);
  if (file != NULL) fclose(file);
  uint32_t random = 1;
  for (int i = 0; i < frames; ++i) {
    random = random * 1664525 + 1013904223;
    clean[i] = (float)pcm[i] / 32768;
    noise[i] = 0.05F * ((float)(random >> 8) / (1 << 23) - 1);
    noisy[i] = clean[i] + noise[i];
  }
}

/* The power of the difference, over the power of `reference`. */
static double error_db(const float* signal, const float* reference, int count) {
  double error = 1e-30;
  double power = 0;
  for (int i = 0; i < count; ++i) {
    error += (signal[i] - reference[i]) * (signal[i] - reference[i]);
    power += reference[i] * reference[i];
  }
  return 10 * log10(error / power);
}

static int same(const float* a, const float* b, int count) { return error_db(a, b, count) < -200; }

static void test_every_method_removes_noise(void) {
  const char* const methods[] = {NULL,     "statistical", "steady",  "wmm",      "wmm-batch",
                                 "dd-lsa", "gmm-map",     "gmm-cdf", "ms-wiener"};
  for (size_t m = 0; m < sizeof methods / sizeof *methods; ++m) {
    quell_options options = quell_default_options(rate);
    options.method = methods[m];
    CHECK_OK(quell_denoise(&options, noisy, actual, frames));
    CHECK(error_db(actual, clean, frames) < error_db(noisy, clean, frames) - 2);
    CHECK_OK(quell_denoise(&options, NULL, NULL, 0));
  }
}

static void test_whole_recordings(void) {
  static int16_t pcm[frames];
  quell_options options = quell_default_options(rate);
  CHECK_OK(quell_denoise(&options, noisy, expected, frames));
  memcpy(actual, noisy, sizeof noisy);
  CHECK_OK(quell_denoise(&options, actual, actual, frames));
  CHECK(same(actual, expected, frames));

  for (int i = 0; i < frames; ++i) pcm[i] = (int16_t)lrintf(32768 * noisy[i]);
  CHECK_OK(quell_denoise_int16(&options, pcm, pcm, frames));
  for (int i = 0; i < frames; ++i) actual[i] = (float)pcm[i] / 32768;
  CHECK(error_db(actual, expected, frames) < -50);

  options.max_attenuation_db = 0;
  CHECK_OK(quell_denoise(&options, noisy, actual, frames));
  CHECK(error_db(actual, noisy, frames) < -100);
  options.max_attenuation_db = QUELL_UNLIMITED;
  CHECK_OK(quell_denoise(&options, noisy, actual, frames));
  CHECK(!same(actual, expected, frames));
}

static void append(void* place, const float* output, size_t count) {
  float** const next = place;
  memcpy(*next, output, count * sizeof *output);
  *next += count;
}

static void test_a_recording_in_blocks(const char* method, size_t noise_frames, int wants_first_pass) {
  quell_options options = quell_default_options(rate);
  options.method = method;
  CHECK_OK(quell_denoise_with_noise(&options, noisy, expected, frames, noise, noise_frames));

  float* next = actual;
  quell_recording* recording;
  CHECK_OK(quell_recording_create(&options, append, &next, &recording));
  if (noise_frames > 0) CHECK_OK(quell_recording_learn_noise(recording, noise, noise_frames));
  CHECK(quell_recording_wants_first_pass(recording) == wants_first_pass);
  for (int at = 0; wants_first_pass && at < frames; at += 1000) {
    CHECK_OK(quell_recording_first_pass(recording, noisy + at, 1000));
  }
  for (int at = 0; at < frames; at += 750) CHECK_OK(quell_recording_push(recording, noisy + at, 750));
  CHECK_OK(quell_recording_finish(recording));
  CHECK_REFUSED(quell_recording_learn_noise(recording, noise, rate), "before");
  CHECK(next == actual + frames && same(actual, expected, frames));
  quell_recording_destroy(recording);
}

static void test_live_audio(void) {
  quell_options options = quell_default_options(rate);
  options.causal = 1;
  CHECK_OK(quell_denoise(&options, noisy, expected, frames));

  quell_denoiser* denoiser;
  CHECK_OK(quell_denoiser_create(&options, &denoiser));
  CHECK(quell_denoiser_latency(denoiser) == latency);
  for (int at = 0; at < frames; at += 160) quell_denoiser_process(denoiser, noisy + at, actual + at, 160);
  CHECK(fabs(quell_denoiser_levels(denoiser, 0).noise_dbfs - 10 * log10(0.05 * 0.05 / 3)) < 3);
  CHECK(quell_denoiser_levels(denoiser, 1).noise_dbfs < -150);
  CHECK(quell_denoiser_flush(denoiser, actual + frames, frames) == latency);
  CHECK(same(actual + latency, expected, frames));

  quell_denoiser_reset(denoiser);
  quell_denoiser_prime(denoiser, noise, rate);
  quell_denoiser_process(denoiser, noisy, actual, frames);
  CHECK(!same(actual + latency, expected, rate));
  quell_denoiser_set_max_attenuation(denoiser, 0);
  quell_denoiser_process(denoiser, noise, actual, frames);
  CHECK(error_db(actual + 2 * rate + latency, noise + 2 * rate, rate / 2) < -40);
  quell_denoiser_destroy(denoiser);

  options.channels = 2;
  CHECK_OK(quell_denoiser_create(&options, &denoiser));
  const float* const inputs[] = {noise, noisy};
  float* const outputs[] = {actual, actual + frames};
  quell_denoiser_process_planar(denoiser, inputs, outputs, frames);
  CHECK(same(outputs[1] + latency, expected, frames - latency));

  static int16_t pcm[2 * (frames + latency)];
  for (int i = 0; i < frames; ++i) pcm[2 * i + 1] = (int16_t)lrintf(32768 * noisy[i]);
  quell_denoiser_reset(denoiser);
  quell_denoiser_process_int16(denoiser, pcm, pcm, frames);
  CHECK(quell_denoiser_flush_int16(denoiser, pcm + 2 * frames, latency) == latency);
  for (int i = 0; i < frames; ++i) actual[i] = (float)pcm[2 * (i + latency) + 1] / 32768;
  CHECK(error_db(actual, expected, frames) < -50);
  quell_denoiser_destroy(denoiser);
}

static void test_the_meter(void) {
  quell_snr_estimate whole = {.size = sizeof whole};
  CHECK_OK(quell_estimate_snr(noisy, frames, rate, &whole));
  CHECK(whole.status == QUELL_SNR_OK && fabs(whole.snr_db + error_db(noisy, clean, frames)) < 2);

  quell_meter* meter;
  quell_snr_estimate estimate = {.size = sizeof estimate};
  CHECK_OK(quell_meter_create(rate, NULL, 1, &meter));
  for (int i = 0; i < frames; ++i) actual[2 * i + 1] = noisy[i];
  for (int at = 0; at < frames; at += 500) CHECK_OK(quell_meter_push(meter, actual + 2 * at + 1, 500, 2));
  CHECK_OK(quell_meter_estimate(meter, &estimate));
  CHECK(fabs(estimate.snr_db - whole.snr_db) < 1e-6);
  CHECK(estimate.duration_s == 3 && estimate.sample_rate == rate && estimate.clipped_fraction == 0);
  CHECK(estimate.peak_dbfs > -20 && estimate.peak_dbfs < 0 && estimate.bandwidth_hz > 7000);
  CHECK(fabs(estimate.speech_band_snr_db - estimate.snr_db) < 2);

  const quell_segment* segments = NULL;
  size_t count = 0;
  CHECK_OK(quell_meter_segments(meter, &segments, &count));
  CHECK(count > 0 && segments[0].start_s < 1 && segments[count - 1].end_s > 2);
  quell_meter_reset(meter);
  CHECK_OK(quell_meter_estimate(meter, &estimate));
  CHECK(estimate.status == QUELL_SNR_TOO_SHORT && isnan(estimate.snr_db));
  CHECK_REFUSED(quell_meter_push(meter, noisy, frames, 0), "stride");
  quell_meter_destroy(meter);

  CHECK_OK(quell_meter_create(rate, "gmm-easy", 0, &meter));
  CHECK_REFUSED(quell_meter_segments(meter, &segments, &count), "keep_segments");
  quell_meter_destroy(meter);
}

static void test_refusals(void) {
  quell_denoiser* denoiser = (quell_denoiser*)noise;
  quell_options options = quell_default_options(1000);
  CHECK_REFUSED(quell_denoiser_create(&options, &denoiser), "4000 to 384000");
  CHECK(denoiser == NULL);
  quell_denoiser_destroy(denoiser);
  options = quell_default_options(rate);
  CHECK_REFUSED(quell_denoiser_create(&options, NULL), "NULL");
  CHECK_REFUSED(quell_denoiser_create(NULL, &denoiser), "NULL");
  CHECK_REFUSED(quell_denoise(&options, NULL, actual, 1), "input is NULL");
  options.method = "best";
  CHECK_REFUSED(quell_denoiser_create(&options, &denoiser), "statistical");
  options.method = "wmm-batch";
  CHECK_REFUSED(quell_denoiser_create(&options, &denoiser), "whole recording");
  options = quell_default_options(rate);
  options.max_attenuation_db = -1;
  CHECK_REFUSED(quell_denoiser_create(&options, &denoiser), "attenuation");
  options = quell_default_options(rate);
  options.channels = -1;
  CHECK_REFUSED(quell_denoise(&options, noisy, actual, frames), "channels");
  memset(&options, 0, sizeof options);
  CHECK_REFUSED(quell_denoiser_create(&options, &denoiser), "quell_default_options");
  quell_snr_estimate estimate = {.size = 0};
  CHECK_REFUSED(quell_estimate_snr(noisy, frames, rate, &estimate), "size");
}

static void test_a_program_built_for_a_later_version(void) {
  struct {
    quell_options known;
    double added;
  } options = {quell_default_options(rate), 0};
  options.known.size = sizeof options;
  CHECK_OK(quell_denoise(&options.known, noisy, actual, 100));
  options.added = 1;
  CHECK_REFUSED(quell_denoise(&options.known, noisy, actual, 100), "later version");

  struct {
    quell_snr_estimate known;
    double added;
  } estimate = {{.size = sizeof estimate}, 7};
  CHECK_OK(quell_estimate_snr(noisy, frames, rate, &estimate.known));
  CHECK(estimate.known.size == sizeof estimate.known && estimate.added == 7);
}

int main(int argc, char** argv) {
  read_speech_and_add_noise();
  test_every_method_removes_noise();
  test_whole_recordings();
  test_a_recording_in_blocks("default", rate, 0);
  test_a_recording_in_blocks("wmm-batch", 0, 1);
  test_live_audio();
  test_the_meter();
  test_refusals();
  test_a_program_built_for_a_later_version();
  if (argc > 1) CHECK(strcmp(quell_instruction_set(), argv[1]) == 0);
  printf("quell %s, %s: %d failures\n", quell_version(), quell_instruction_set(), failures);
  return failures > 0;
}
