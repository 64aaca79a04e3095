/* quell for C99 and later, and for C++ that would rather link than compile. docs/c.md is its manual.
 *
 * Samples are interleaved unless a name says planar, and a frame is one sample of each channel. A call that can fail
 * returns a quell_status. One object is for one thread at a time, but where a comment says otherwise. */

#ifndef QUELL_QUELL_H
#define QUELL_QUELL_H

#include <float.h>
#include <stddef.h>
#include <stdint.h>

#if defined(_WIN32) && defined(QUELL_BUILDING_SHARED)
#define QUELL_API __declspec(dllexport)
#elif defined(__GNUC__) && !defined(_WIN32)
#define QUELL_API __attribute__((visibility("default")))
#else
#define QUELL_API
#endif

#ifdef __cplusplus
extern "C" {
#endif
/* NOLINTBEGIN(modernize-*, readability-identifier-naming): this is C */

typedef enum quell_status {
  QUELL_OK = 0,
  QUELL_INVALID_ARGUMENT = 1,
  QUELL_OUT_OF_MEMORY = 2,
  QUELL_FAILED = 3
} quell_status;

/* Why this thread's last failed call failed. It lasts until the next one does. */
QUELL_API const char* quell_last_error(void);
QUELL_API const char* quell_version(void);
/* The build that runs on this CPU, such as "avx2". NULL if there is none; quell_last_error then says why. */
QUELL_API const char* quell_instruction_set(void);

/* ---- Options ---- */

/* For max_attenuation_db: the method's own limit, and none at all. */
#define QUELL_DEFAULT_ATTENUATION (-DBL_MAX)
#define QUELL_UNLIMITED DBL_MAX

/* Start from quell_default_options. Later versions add fields at the end, and tell by `size` which ones you know. */
typedef struct quell_options {
  size_t size;
  const char* method;        /* "default", "statistical", "wmm", ...; NULL is "default" */
  double sample_rate;        /* 4000 to 384000 Hz */
  double max_attenuation_db; /* no frequency is turned down by more */
  int channels;              /* 1 to 64 */
  int low_latency;           /* at most 10 ms instead of 32, for about three times the work */
  int link_channels;         /* one gain for all channels, so that a stereo image holds still */
  int causal;                /* for recordings: give exactly what a live denoiser would */
} quell_options;

/* Inline, so that the struct has the size that your compiler saw. */
static inline quell_options quell_default_options(double sample_rate) {
  const quell_options options = {sizeof(quell_options), "default", sample_rate, QUELL_DEFAULT_ATTENUATION, 1, 0, 0, 0};
  return options;
}

/* ---- Live audio ---- */

typedef struct quell_denoiser quell_denoiser;

/* On failure *denoiser is NULL. Every destroy function accepts NULL. */
QUELL_API quell_status quell_denoiser_create(const quell_options* options, quell_denoiser** denoiser);
QUELL_API void quell_denoiser_destroy(quell_denoiser* denoiser);

/* From here to quell_denoiser_levels nothing allocates, locks or fails. */

/* Blocks of any size; `output` may be `input`. It comes quell_denoiser_latency frames late. int16 saturates. */
QUELL_API void quell_denoiser_process(quell_denoiser* denoiser, const float* input, float* output, size_t frames);
QUELL_API void quell_denoiser_process_int16(quell_denoiser* denoiser, const int16_t* input, int16_t* output,
                                            size_t frames);
QUELL_API void quell_denoiser_process_planar(quell_denoiser* denoiser, const float* const* input, float* const* output,
                                             size_t frames);
QUELL_API size_t quell_denoiser_latency(const quell_denoiser* denoiser);
/* At the end, writes what is still inside: the latency, or `frames` if that is less. Returns which. */
QUELL_API size_t quell_denoiser_flush(quell_denoiser* denoiser, float* tail, size_t frames);
QUELL_API size_t quell_denoiser_flush_int16(quell_denoiser* denoiser, int16_t* tail, size_t frames);
/* Learns from a sample of the noise alone, and emits nothing. Call it before any audio. */
QUELL_API void quell_denoiser_prime(quell_denoiser* denoiser, const float* noise, size_t frames);
/* Forgets everything but the limit. */
QUELL_API void quell_denoiser_reset(quell_denoiser* denoiser);
/* From any thread. The limit glides to its new value. A negative value or NaN is ignored. */
QUELL_API void quell_denoiser_set_max_attenuation(quell_denoiser* denoiser, double db);

typedef struct quell_levels {
  double speech_probability; /* that the latest frame holds speech */
  double snr_db;             /* in about the last 100 ms */
  double noise_dbfs;
} quell_levels;

/* From any thread, for a display. A channel that does not exist reads as silent. */
QUELL_API quell_levels quell_denoiser_levels(const quell_denoiser* denoiser, int channel);

/* ---- Whole recordings ---- */

/* The output is aligned with the input and as long, and may be the same buffer. */
QUELL_API quell_status quell_denoise(const quell_options* options, const float* input, float* output, size_t frames);
QUELL_API quell_status quell_denoise_int16(const quell_options* options, const int16_t* input, int16_t* output,
                                           size_t frames);
/* The same, starting from a sample of the noise alone with the same rate and channels. */
QUELL_API quell_status quell_denoise_with_noise(const quell_options* options, const float* input, float* output,
                                                size_t frames, const float* noise, size_t noise_frames);

/* The same in fixed memory, for a recording of any length. Make the calls in the order shown. */
typedef struct quell_recording quell_recording;
/* Gets the next frames of the result, which last until it returns. */
typedef void (*quell_sink)(void* context, const float* output, size_t frames);

QUELL_API quell_status quell_recording_create(const quell_options* options, quell_sink sink, void* context,
                                              quell_recording** recording);
/* Optional. */
QUELL_API quell_status quell_recording_learn_noise(quell_recording* recording, const float* noise, size_t frames);
/* If so, give all of the recording to quell_recording_first_pass, in blocks of any size. */
QUELL_API int quell_recording_wants_first_pass(const quell_recording* recording);
QUELL_API quell_status quell_recording_first_pass(quell_recording* recording, const float* input, size_t frames);
QUELL_API quell_status quell_recording_push(quell_recording* recording, const float* input, size_t frames);
QUELL_API quell_status quell_recording_finish(quell_recording* recording);
QUELL_API void quell_recording_destroy(quell_recording* recording);

/* ---- The SNR of one channel, with no reference ---- */

typedef enum quell_snr_status {
  QUELL_SNR_OK = 0,
  QUELL_SNR_SILENT = 1,
  QUELL_SNR_NO_SPEECH = 2,
  QUELL_SNR_TOO_SHORT = 3
} quell_snr_status;

/* Declare it as `quell_snr_estimate estimate = {.size = sizeof estimate};`. Later versions add fields at the end, and
 * write no more than `size`. A measure that the status does not allow is NaN. */
typedef struct quell_snr_estimate {
  size_t size;
  quell_snr_status status;
  double snr_db;
  double active_snr_db;
  double segmental_snr_db;
  double noise_dbfs;
  double speech_fraction;
  double speech_band_snr_db;
  /* These have a value with every status. */
  double duration_s;
  double sample_rate;
  double peak_dbfs;
  double clipped_fraction;
  double bandwidth_hz;
} quell_snr_estimate;

/* A whole mono recording, by the default method. */
QUELL_API quell_status quell_estimate_snr(const float* samples, size_t frames, double sample_rate,
                                          quell_snr_estimate* estimate);

/* A stretch of speech, in seconds from the first sample. */
typedef struct quell_segment {
  double start_s;
  double end_s;
} quell_segment;

typedef struct quell_meter quell_meter;

/* `method` is "default" (or NULL), "gmm-easy" or "gmm-compensated". Its memory grows only with `keep_segments`. */
QUELL_API quell_status quell_meter_create(double sample_rate, const char* method, int keep_segments,
                                          quell_meter** meter);
/* Blocks of any size. For one channel of interleaved audio, point at it and pass the number of channels as `stride`. */
QUELL_API quell_status quell_meter_push(quell_meter* meter, const float* samples, size_t frames, int stride);
/* For all that was pushed so far. */
QUELL_API quell_status quell_meter_estimate(quell_meter* meter, quell_snr_estimate* estimate);
/* Needs `keep_segments`. The list is the meter's, and lasts until this is called again or the meter is destroyed. */
QUELL_API quell_status quell_meter_segments(quell_meter* meter, const quell_segment** segments, size_t* count);
QUELL_API void quell_meter_reset(quell_meter* meter);
QUELL_API void quell_meter_destroy(quell_meter* meter);

/* NOLINTEND(modernize-*, readability-identifier-naming) */
#ifdef __cplusplus
}
#endif

#endif
