// quell._learned: the network's front end for training/, so that its features are written once. It is in no wheel.

#include <nanobind/nanobind.h>
#include <nanobind/ndarray.h>
#include <nanobind/stl/pair.h>
#include <nanobind/stl/tuple.h>
#include <nanobind/stl/vector.h>

#include <quell/methods/layout.hpp>
#include <quell/methods/standard.hpp>
#include <quell/stft/analyzer.hpp>

namespace {

namespace nb = nanobind;
namespace learned = quell::learned;

using Samples = nb::ndarray<const float, nb::ndim<1>, nb::c_contig, nb::device::cpu>;
using Rows = nb::ndarray<nb::numpy, float>;

quell::FrameLayout layout_for(bool low_latency) {
  return quell::frame_layout({.sample_rate = 16000, .low_latency = low_latency});
}

/// Calls `use(frame)` for each frame of sound that has been through the noise tracker.
template <class Use>
void each_frame(const quell::FrameLayout& layout, const Samples& samples, Use use) {
  auto tracker = quell::standard_tracker<float>(layout);
  quell::Analyzer<float>(layout).push({samples.data(), samples.size()}, [&](quell::Frame<float>& frame) {
    tracker.process(frame);
    use(frame);
  });
}

nb::object as_rows(std::vector<float>& values, std::size_t width) {
  return Rows(values.data(), {values.size() / width, width}).cast();  // with no owner, this copies
}

template <class... Arrays>
void append(std::vector<float>& values, const Arrays&... arrays) {
  (values.insert(values.end(), arrays.begin(), arrays.end()), ...);
}

std::pair<nb::object, std::vector<std::int64_t>> features(const Samples& samples, bool low_latency) {
  const quell::FrameLayout layout = layout_for(low_latency);
  learned::FrontEnd<float> front_end(layout);
  learned::Features<float> features;
  std::vector<float> values;
  std::vector<std::int64_t> indices;
  each_frame(layout, samples, [&](const quell::Frame<float>& frame) {
    front_end.measure(frame, features);
    append(values, features.level, features.peak, features.posterior, features.summary, features.comb);
    indices.push_back(frame.index);
  });
  return {as_rows(values, sizeof features / sizeof(float)), indices};
}

/// What LearnedSnr makes of each frame with the weights that it was built with, to compare with the trainer's twin.
nb::object outputs(const Samples& samples) {
  const quell::FrameLayout layout = layout_for(false);
  quell::LearnedSnr<float> stage(layout);
  quell::PaddedArray<float> noise_share(layout.bins());
  std::vector<float> values;
  each_frame(layout, samples, [&](quell::Frame<float>& frame) {
    stage.process(frame);
    stage.measure_noise_share(frame, noise_share);
    append(values, frame.prior_snr, noise_share, frame.speech_probability);
  });
  return as_rows(values, 3 * static_cast<std::size_t>(layout.bins()));
}

/// The analysis window, the synthesis window, and how many hops make one of the network's steps.
std::tuple<std::vector<float>, std::vector<float>, quell::Index> framing(bool low_latency) {
  const quell::FrameLayout layout = layout_for(low_latency);
  const quell::WindowPair<float> windows(layout);
  return {{windows.analysis.begin(), windows.analysis.end()},
          {windows.synthesis.begin(), windows.synthesis.end()},
          learned::hops_per_step(layout)};
}

std::vector<quell::Index> sub_band_edges() {
  std::vector<quell::Index> edges;
  for (quell::Index band = 0; band <= learned::sub_bands; ++band) edges.push_back(learned::first_bin_of(band));
  return edges;
}

}  // namespace

NB_MODULE(_learned, module) {
  module.def("features", &features);
  module.def("outputs", &outputs);
  module.def("framing", &framing);
  module.def("sub_band_edges", &sub_band_edges);
}
