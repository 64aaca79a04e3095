#include "quell/quell.h"

#include <array>
#include <cstdio>
#include <cstring>
#include <limits>
#include <new>

#include "runtime/arrays.hpp"

namespace runtime = quell::runtime;

// NOLINTBEGIN(readability-identifier-naming): the names are C's
struct quell_denoiser {
  std::unique_ptr<runtime::Denoiser> inner;
  std::size_t channels;
};

struct quell_recording {
  std::unique_ptr<runtime::Recording> inner;
  std::size_t channels;
};

struct quell_meter {
  std::unique_ptr<runtime::Meter> inner;
  bool keeps_segments;
  std::vector<quell_segment> segments{};
};
// NOLINTEND(readability-identifier-naming)

namespace {

// No std::string, so that reporting a lack of memory needs none.
thread_local std::array<char, 256> last_error{};

quell_status fail(quell_status status, const char* message) noexcept {
  std::snprintf(last_error.data(), last_error.size(), "%s", message);
  return status;
}

/// Every call that can throw runs inside this.
template <class Call>
quell_status guarded(Call call) noexcept {
  try {
    call();
    return QUELL_OK;
  } catch (const std::bad_alloc&) {
    return fail(QUELL_OUT_OF_MEMORY, "there is not enough memory");
  } catch (const std::logic_error& error) {
    return fail(QUELL_INVALID_ARGUMENT, error.what());
  } catch (const std::exception& error) {
    return fail(QUELL_FAILED, error.what());
  } catch (...) {
    return fail(QUELL_FAILED, "the sink threw an exception");
  }
}

template <class T>
T& required(T* pointer, const char* name) {
  if (pointer == nullptr) throw std::invalid_argument(std::string(name) + " is NULL");
  return *pointer;
}

template <class Sample>
std::span<Sample> samples_at(Sample* samples, std::size_t count, const char* name) {
  return {count > 0 ? &required(samples, name) : samples, count};
}

/// Leaves NULL in `*place` if `make` throws.
template <class Handle, class Make>
quell_status create(Handle** place, Make make) {
  return guarded([&] {
    required(place, "the place for the new object") = nullptr;
    *place = new Handle(make());  // NOLINT(bugprone-unhandled-exception-at-new): `guarded` handles it
  });
}

double limit_db(double db) noexcept { return db == QUELL_UNLIMITED ? quell::unlimited : db; }

// The sizes of the first version of each struct that can grow. These never change.
constexpr std::size_t least_options_size = offsetof(quell_options, causal) + sizeof(int);
constexpr std::size_t least_estimate_size = offsetof(quell_snr_estimate, bandwidth_hz) + sizeof(double);

/// A field that the caller's version lacks has its default. One that ours lacks must be zero, which is its default.
quell::DenoiserOptions options_from(const quell_options* given) {
  const std::size_t size = required(given, "options").size;
  if (size < least_options_size || size > 4096) {
    throw std::invalid_argument("the options must start from quell_default_options");
  }
  quell_options known = quell_default_options(0);
  std::memcpy(&known, given, std::min(size, sizeof known));
  const auto newer = std::span(reinterpret_cast<const char*>(given), size).subspan(std::min(size, sizeof known));
  if (std::any_of(newer.begin(), newer.end(), [](char byte) { return byte != 0; })) {
    throw std::invalid_argument("an option is set that only a later version of quell has");
  }

  quell::DenoiserOptions options{.sample_rate = known.sample_rate,
                                 .channels = known.channels,
                                 .low_latency = known.low_latency != 0,
                                 .link_channels = known.link_channels != 0,
                                 .causal = known.causal != 0};
  if (known.method != nullptr) options.method = runtime::method_named(quell::method_names, known.method);
  if (known.max_attenuation_db != QUELL_DEFAULT_ATTENUATION) {
    options.max_attenuation_db = limit_db(known.max_attenuation_db);
  }
  return options;
}

quell_snr_status status_in_c(quell::SnrStatus status) noexcept {
  switch (status) {
    case quell::SnrStatus::ok:
      return QUELL_SNR_OK;
    case quell::SnrStatus::silent:
      return QUELL_SNR_SILENT;
    case quell::SnrStatus::no_speech:
      return QUELL_SNR_NO_SPEECH;
    case quell::SnrStatus::too_short:
      break;
  }
  return QUELL_SNR_TOO_SHORT;
}

void write_estimate(const quell::SnrEstimate& estimate, quell_snr_estimate* place) {
  const std::size_t size = required(place, "estimate").size;
  if (size < least_estimate_size) throw std::invalid_argument("estimate.size must be set to sizeof estimate");
  const auto or_nan = [](std::optional<double> measure) {
    return measure.value_or(std::numeric_limits<double>::quiet_NaN());
  };
  const quell_snr_estimate known{.size = std::min(size, sizeof known),
                                 .status = status_in_c(estimate.status),
                                 .snr_db = or_nan(estimate.snr_db),
                                 .active_snr_db = or_nan(estimate.active_snr_db),
                                 .segmental_snr_db = or_nan(estimate.segmental_snr_db),
                                 .noise_dbfs = or_nan(estimate.noise_dbfs),
                                 .speech_fraction = or_nan(estimate.speech_fraction),
                                 .speech_band_snr_db = or_nan(estimate.speech_band_snr_db),
                                 .duration_s = estimate.duration_s,
                                 .sample_rate = estimate.sample_rate,
                                 .peak_dbfs = estimate.peak_dbfs,
                                 .clipped_fraction = estimate.clipped_fraction,
                                 .bandwidth_hz = estimate.bandwidth_hz};
  std::memcpy(place, &known, known.size);
}

template <class Sample>
quell_status denoise(const quell_options* given, const Sample* input, Sample* output, std::size_t frames,
                     const float* noise, std::size_t noise_frames) noexcept {
  return guarded([&] {
    const quell::DenoiserOptions options = options_from(given);
    const auto channels = static_cast<std::size_t>(options.channels);
    runtime::denoise(options, samples_at(input, frames * channels, "input"),
                     samples_at(output, frames * channels, "output").data(),
                     samples_at(noise, noise_frames * channels, "noise"));
  });
}

quell_status feed(quell_recording* recording, void (runtime::Recording::*step)(std::span<const float>),
                  const float* samples, std::size_t frames) noexcept {
  return guarded([&] {
    runtime::Recording& inner = *required(recording, "recording").inner;
    (inner.*step)(samples_at(samples, frames * recording->channels, "the block"));
  });
}

}  // namespace

const char* quell_last_error() { return last_error.data(); }

const char* quell_version() { return QUELL_VERSION; }

const char* quell_instruction_set() {
  const char* name = nullptr;
  guarded([&] { name = runtime::instruction_set(); });
  return name;
}

quell_status quell_denoiser_create(const quell_options* options, quell_denoiser** denoiser) {
  return create(denoiser, [&] {
    return quell_denoiser{runtime::make_denoiser(options_from(options)), static_cast<std::size_t>(options->channels)};
  });
}

void quell_denoiser_destroy(quell_denoiser* denoiser) { delete denoiser; }

void quell_denoiser_process(quell_denoiser* denoiser, const float* input, float* output, size_t frames) {
  denoiser->inner->process({input, frames * denoiser->channels}, {output, frames * denoiser->channels});
}

void quell_denoiser_process_int16(quell_denoiser* denoiser, const int16_t* input, int16_t* output, size_t frames) {
  denoiser->inner->process({input, frames * denoiser->channels}, {output, frames * denoiser->channels});
}

void quell_denoiser_process_planar(quell_denoiser* denoiser, const float* const* input, float* const* output,
                                   size_t frames) {
  denoiser->inner->process_planar(input, output, frames);
}

size_t quell_denoiser_latency(const quell_denoiser* denoiser) { return denoiser->inner->latency_samples(); }

size_t quell_denoiser_flush(quell_denoiser* denoiser, float* tail, size_t frames) {
  return denoiser->inner->flush({tail, frames * denoiser->channels});
}

size_t quell_denoiser_flush_int16(quell_denoiser* denoiser, int16_t* tail, size_t frames) {
  return denoiser->inner->flush({tail, frames * denoiser->channels});
}

void quell_denoiser_prime(quell_denoiser* denoiser, const float* noise, size_t frames) {
  denoiser->inner->prime({noise, frames * denoiser->channels});
}

void quell_denoiser_reset(quell_denoiser* denoiser) { denoiser->inner->reset(); }

void quell_denoiser_set_max_attenuation(quell_denoiser* denoiser, double db) {
  denoiser->inner->set_max_attenuation_db(limit_db(db));
}

quell_levels quell_denoiser_levels(const quell_denoiser* denoiser, int channel) {
  const quell::Levels levels = denoiser->inner->levels(channel);
  return {levels.speech_probability, levels.snr_db, levels.noise_dbfs};
}

quell_status quell_denoise(const quell_options* options, const float* input, float* output, size_t frames) {
  return denoise(options, input, output, frames, nullptr, 0);
}

quell_status quell_denoise_int16(const quell_options* options, const int16_t* input, int16_t* output, size_t frames) {
  return denoise(options, input, output, frames, nullptr, 0);
}

quell_status quell_denoise_with_noise(const quell_options* options, const float* input, float* output, size_t frames,
                                      const float* noise, size_t noise_frames) {
  return denoise(options, input, output, frames, noise, noise_frames);
}

quell_status quell_recording_create(const quell_options* options, quell_sink sink, void* context,
                                    quell_recording** recording) {
  return create(recording, [&] {
    required(sink, "sink");
    const quell::DenoiserOptions known = options_from(options);
    const auto channels = static_cast<std::size_t>(known.channels);
    const auto pass_on = [=](std::span<const float> /*input*/, std::span<const float> output) {
      sink(context, output.data(), output.size() / channels);
    };
    return quell_recording{runtime::make_recording(known, pass_on), channels};
  });
}

quell_status quell_recording_learn_noise(quell_recording* recording, const float* noise, size_t frames) {
  return feed(recording, &runtime::Recording::learn_noise, noise, frames);
}

int quell_recording_wants_first_pass(const quell_recording* recording) {
  return recording != nullptr && recording->inner->wants_first_pass() ? 1 : 0;
}

quell_status quell_recording_first_pass(quell_recording* recording, const float* input, size_t frames) {
  return feed(recording, &runtime::Recording::first_pass, input, frames);
}

quell_status quell_recording_push(quell_recording* recording, const float* input, size_t frames) {
  return feed(recording, &runtime::Recording::push, input, frames);
}

quell_status quell_recording_finish(quell_recording* recording) {
  return guarded([&] { required(recording, "recording").inner->finish(); });
}

void quell_recording_destroy(quell_recording* recording) { delete recording; }

quell_status quell_estimate_snr(const float* samples, size_t frames, double sample_rate, quell_snr_estimate* estimate) {
  return guarded([&] {
    const auto meter = runtime::make_meter(sample_rate, quell::SnrMethod::standard);
    meter->push(samples_at(samples, frames, "samples"), 1);
    write_estimate(meter->estimate(), estimate);
  });
}

quell_status quell_meter_create(double sample_rate, const char* method, int keep_segments, quell_meter** meter) {
  return create(meter, [&] {
    const auto named = runtime::method_named(quell::snr_method_names, method != nullptr ? method : "default");
    return quell_meter{runtime::make_meter(sample_rate, named, keep_segments != 0), keep_segments != 0};
  });
}

quell_status quell_meter_push(quell_meter* meter, const float* samples, size_t frames, int stride) {
  return guarded([&] {
    if (stride < 1) throw std::invalid_argument("the stride must be at least 1");
    const std::size_t reach = frames > 0 ? (frames - 1) * static_cast<std::size_t>(stride) + 1 : 0;
    required(meter, "meter").inner->push(samples_at(samples, reach, "samples"), stride);
  });
}

quell_status quell_meter_estimate(quell_meter* meter, quell_snr_estimate* estimate) {
  return guarded([&] { write_estimate(required(meter, "meter").inner->estimate(), estimate); });
}

quell_status quell_meter_segments(quell_meter* meter, const quell_segment** segments, size_t* count) {
  return guarded([&] {
    if (!required(meter, "meter").keeps_segments)
      throw std::invalid_argument("the meter was made without keep_segments");
    meter->segments.clear();
    for (const auto [start_s, end_s] : meter->inner->segments()) meter->segments.push_back({start_s, end_s});
    required(segments, "segments") = meter->segments.data();
    required(count, "count") = meter->segments.size();
  });
}

void quell_meter_reset(quell_meter* meter) { meter->inner->reset(); }

void quell_meter_destroy(quell_meter* meter) { delete meter; }
