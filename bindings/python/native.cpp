// quell._native: the runtime on contiguous arrays. quell/__init__.py checks the arrays and is what users call.

#include <nanobind/nanobind.h>
#include <nanobind/ndarray.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/string_view.h>
#include <nanobind/stl/unique_ptr.h>

#include <mutex>

#include "runtime/arrays.hpp"

namespace {

namespace nb = nanobind;
namespace runtime = quell::runtime;
using namespace nb::literals;

/// Of any shape, since (samples, channels) in C order is interleaved.
template <class Sample>
using Array = nb::ndarray<Sample, nb::c_contig, nb::device::cpu>;
using WithoutGil = nb::call_guard<nb::gil_scoped_release>;

template <class Sample>
std::span<Sample> span_of(const Array<Sample>& array) {
  return {array.data(), array.size()};
}

/// Hands the vector's memory to numpy.
template <class T>
nb::object to_numpy(std::vector<T> values) {
  auto* const kept = new std::vector<T>(std::move(values));
  const nb::capsule owner(kept, [](void* vector) noexcept { delete static_cast<std::vector<T>*>(vector); });
  return nb::ndarray<nb::numpy, T>(kept->data(), {kept->size()}, owner).cast();
}

/// Without the GIL, two threads could be inside one denoiser, so each call takes this lock instead.
struct Denoiser {
  explicit Denoiser(const quell::DenoiserOptions& options) : inner(runtime::make_denoiser(options)) {}

  template <class Sample>
  void process(const Array<const Sample>& input, const Array<Sample>& output) {
    const std::lock_guard lock(mutex);
    if constexpr (std::same_as<Sample, double>) {
      double* next = output.data();
      std::vector<float> clean;
      runtime::in_float_blocks(span_of(input), inner->channels(), [&](std::span<const float> block) {
        clean.resize(block.size());
        inner->process(block, clean);
        next = runtime::write_samples(clean, next);
      });
    } else {
      inner->process(span_of(input), span_of(output));
    }
  }

  void prime(const Array<const float>& noise) {
    const std::lock_guard lock(mutex);
    inner->prime(span_of(noise));
  }

  void reset() {
    const std::lock_guard lock(mutex);
    inner->reset();
  }

  std::unique_ptr<runtime::Denoiser> inner;
  std::mutex mutex;
};

template <class Sample>
void denoise(const quell::DenoiserOptions& options, const Array<const Sample>& input, const Array<Sample>& output,
             const Array<const float>& noise) {
  runtime::denoise(options, span_of(input), output.data(), span_of(noise));
}

std::unique_ptr<runtime::Meter> make_meter(double sample_rate, std::string_view method, bool keep_segments) {
  return runtime::make_meter(sample_rate, runtime::method_named(quell::snr_method_names, method), keep_segments);
}

template <class Sample>
void push_channel(runtime::Meter& meter, const Array<const Sample>& samples, int channels, int channel) {
  runtime::in_float_blocks(span_of(samples), channels, [&](std::span<const float> block) {
    if (!block.empty()) meter.push(block.subspan(static_cast<std::size_t>(channel)), channels);
  });
}

nb::list segments_of(runtime::Meter& meter) {
  nb::list segments;
  for (const auto [start_s, end_s] : meter.segments()) segments.append(nb::make_tuple(start_s, end_s));
  return segments;
}

nb::dict estimate_of(runtime::Meter& meter) {
  const quell::SnrEstimate estimate = [&] {
    const nb::gil_scoped_release without_gil;
    return meter.estimate();
  }();
  nb::dict fields;
  fields["status"] = to_string(estimate.status);
  fields["snr_db"] = estimate.snr_db;
  fields["active_snr_db"] = estimate.active_snr_db;
  fields["segmental_snr_db"] = estimate.segmental_snr_db;
  fields["noise_dbfs"] = estimate.noise_dbfs;
  fields["speech_fraction"] = estimate.speech_fraction;
  fields["speech_band_snr_db"] = estimate.speech_band_snr_db;
  fields["duration_s"] = estimate.duration_s;
  fields["sample_rate"] = estimate.sample_rate;
  fields["peak_dbfs"] = estimate.peak_dbfs;
  fields["clipped_fraction"] = estimate.clipped_fraction;
  fields["bandwidth_hz"] = estimate.bandwidth_hz;
  return fields;
}

nb::tuple analyze(const quell::DenoiserOptions& options, const Array<const float>& samples) {
  runtime::Analysis analysis;
  {
    const nb::gil_scoped_release without_gil;
    analysis = runtime::analyze(span_of(samples), options);
  }
  return nb::make_tuple(to_numpy(std::move(analysis.time_s)), to_numpy(std::move(analysis.frequency_hz)),
                        to_numpy(std::move(analysis.periodogram)), to_numpy(std::move(analysis.noise_psd)),
                        to_numpy(std::move(analysis.prior_snr)), to_numpy(std::move(analysis.gain)));
}

void make_options(quell::DenoiserOptions* place, double sample_rate, int channels, std::string_view method,
                  std::optional<double> max_attenuation_db, bool low_latency, bool link_channels, bool causal) {
  new (place) quell::DenoiserOptions{.sample_rate = sample_rate,
                                     .channels = channels,
                                     .method = runtime::method_named(quell::method_names, method),
                                     .max_attenuation_db = max_attenuation_db,
                                     .low_latency = low_latency,
                                     .link_channels = link_channels,
                                     .causal = causal};
}

template <class Names>
nb::tuple names_of(const Names& names) {
  nb::list list;
  for (const auto& entry : names) list.append(entry.first);
  return nb::tuple(list);
}

template <class Sample>
void define_overloads(nb::module_& module, nb::class_<Denoiser>& denoiser, nb::class_<runtime::Meter>& meter) {
  denoiser.def("process", &Denoiser::process<Sample>, "input"_a.noconvert(), "output"_a.noconvert(), WithoutGil());
  module.def("denoise", denoise<Sample>, "options"_a, "input"_a.noconvert(), "output"_a.noconvert(), "noise"_a,
             WithoutGil());
  meter.def("push", push_channel<Sample>, "samples"_a.noconvert(), "channels"_a, "channel"_a, WithoutGil());
}

}  // namespace

NB_MODULE(_native, module) {  // NOLINT(performance-unnecessary-value-param)
  module.attr("VERSION") = QUELL_VERSION;
  module.attr("METHODS") = names_of(quell::method_names);
  module.attr("SNR_METHODS") = names_of(quell::snr_method_names);
  module.def("instruction_set", runtime::instruction_set);
  module.def("analyze", analyze, "options"_a, "samples"_a);

  nb::class_<quell::DenoiserOptions>(module, "Options")
      .def("__init__", make_options, "sample_rate"_a, "channels"_a, "method"_a, "max_attenuation_db"_a.none(),
           "low_latency"_a, "link_channels"_a, "causal"_a);

  nb::class_<Denoiser> denoiser(module, "Denoiser");
  denoiser.def(nb::init<const quell::DenoiserOptions&>(), "options"_a)
      .def("prime", &Denoiser::prime, "noise"_a, WithoutGil())
      .def("reset", &Denoiser::reset, WithoutGil())
      .def("latency_samples", [](const Denoiser& self) { return self.inner->latency_samples(); })
      .def("set_max_attenuation_db", [](Denoiser& self, double db) { self.inner->set_max_attenuation_db(db); })
      .def("levels", [](const Denoiser& self, int channel) {
        const quell::Levels levels = self.inner->levels(channel);
        return nb::make_tuple(levels.speech_probability, levels.snr_db, levels.noise_dbfs);
      });

  nb::class_<runtime::Meter> meter(module, "Meter");
  meter.def("estimate", estimate_of).def("segments", segments_of);
  module.def("make_meter", make_meter, "sample_rate"_a, "method"_a, "keep_segments"_a);

  define_overloads<float>(module, denoiser, meter);
  define_overloads<double>(module, denoiser, meter);
  define_overloads<std::int16_t>(module, denoiser, meter);
}
