// A C face on the library, so that the evaluation measures the real code. bridge.py is its other half.

#include <algorithm>
#include <limits>
#include <quell/quell.hpp>

namespace {

using Samples = std::span<const float>;

double or_nan(std::optional<double> value) { return value.value_or(std::numeric_limits<double>::quiet_NaN()); }

template <class Names>
auto named(const Names& names, std::string_view name) {
  const auto found = std::find_if(names.begin(), names.end(), [&](const auto& entry) { return entry.first == name; });
  quell::detail::require(found != names.end(), "no such method");
  return found->second;
}

quell::FrameLayout paper_layout() { return quell::frame_layout({.sample_rate = 16000, .method = quell::Method::wmm}); }

/// Denoises speech + noise, and compares the chain's a priori SNR with the instantaneous one.
template <class Chain>
void run_and_compare(Chain chain, Samples speech, Samples noise, float* output, double* errors) {
  const quell::FrameLayout layout = paper_layout();
  const auto hop = static_cast<std::size_t>(layout.hop_size());
  quell::Analyzer<float> speech_analyzer(layout);
  quell::Analyzer<float> noise_analyzer(layout);
  quell::SnrError error;
  const auto compare = [&](const quell::Frame<float>& frame) {
    if (errors == nullptr) return;
    for (quell::Index bin = 0; bin < layout.bins(); ++bin) {
      error.add(frame.prior_snr[bin],
                speech_analyzer.frame().periodogram[bin] / noise_analyzer.frame().periodogram[bin]);
    }
  };
  quell::Stream stream(layout, std::move(chain) | compare);

  std::vector<float> audio(speech.size() + stream.latency_samples());
  std::transform(speech.begin(), speech.end(), noise.begin(), audio.begin(), std::plus());
  for (std::size_t at = 0; at < audio.size(); at += hop) {
    if (at + hop <= speech.size() && errors != nullptr) {
      speech_analyzer.push(speech.subspan(at, hop), [](const auto&) {});
      noise_analyzer.push(noise.subspan(at, hop), [](const auto&) {});
    }
    const std::span<float> block = std::span(audio).subspan(at, std::min(hop, audio.size() - at));
    stream.process(block, block);
  }
  std::copy_n(audio.data() + stream.latency_samples(), speech.size(), output);
  if (errors == nullptr) return;
  errors[0] = quell::power_to_db(error.itakura_saito_distance());
  errors[1] = error.log_error_variance();
}

}  // namespace

extern "C" {

void quell_denoise(const float* input, std::size_t size, int rate, const char* method, int causal, int low_latency,
                   float* output) {
  const std::vector<float> clean = quell::denoise(Samples(input, size), {.sample_rate = rate,
                                                                         .method = named(quell::method_names, method),
                                                                         .low_latency = low_latency != 0,
                                                                         .causal = causal != 0});
  std::copy(clean.begin(), clean.end(), output);
}

void quell_estimate_snr(const float* input, std::size_t size, int rate, const char* method, double* measures) {
  const quell::SnrEstimate estimate =
      quell::estimate_snr(Samples(input, size), rate, named(quell::snr_method_names, method));
  measures[0] = or_nan(estimate.snr_db);
  measures[1] = or_nan(estimate.segmental_snr_db);
}

void quell_score(const float* clean, const float* processed, std::size_t size, int rate, double* measures) {
  quell::SiSdr si_sdr;
  quell::SegmentalSnr segmental_snr(rate);
  for (std::size_t i = 0; i < size; ++i) {
    si_sdr.add(clean[i], processed[i]);
    segmental_snr.add(clean[i], processed[i]);
  }
  measures[0] = or_nan(si_sdr.db());
  measures[1] = or_nan(segmental_snr.db());
}

/// The WMM paper's chains. `shape` is alpha and beta, or null for the decision-directed baseline. `errors` may be null.
void quell_paper_chain(const float* speech, const float* noise, std::size_t size, const double* shape, int exact,
                       float* output, double* errors) {
  const quell::FrameLayout layout = paper_layout();
  const quell::MinimumStatistics<float> tracker(layout);
  if (shape == nullptr) {
    return run_and_compare(tracker | quell::DecisionDirectedSnr<float>(layout) |
                               quell::LogSpectralAmplitudeGain<float>(layout) |
                               quell::AttenuationLimit<float>(layout, {25}),
                           {speech, size}, {noise, size}, output, errors);
  }
  quell::WmmOptions options{.alpha = shape[0], .beta = shape[1]};
  if (exact != 0) {
    options.memory_ms = options.peak_cap_db = quell::unlimited;
    options.update_ms = 0;
  }
  run_and_compare(tracker | quell::WmmSnr<float>(layout, options) | quell::WienerGain<float>(layout), {speech, size},
                  {noise, size}, output, errors);
}

/// Fits the WMM to speech + noise. Gives one bin's 1 / sqrt(P_S), lambda_N_alpha, lambda_1, lambda_2 and pi_2.
void quell_fit_wmm(const float* input, std::size_t size, const double* shape, int bin, double* parameters) {
  const quell::FrameLayout layout = paper_layout();
  auto stages = quell::MinimumStatistics<float>(layout) |
                quell::WmmFit<float>(layout, {.alpha = shape[0], .beta = shape[1], .peak_cap_db = quell::unlimited});
  quell::Analyzer<float>(layout).push({input, size}, [&](quell::Frame<float>& frame) { stages.process(frame); });
  const quell::WmmModel<float> model = stages.get<quell::WmmFit<float>>().model();
  const std::array values{model.normaliser[bin], model.lambda_n_alpha[bin], model.lambda_1[bin], model.lambda_2[bin],
                          model.pi_2[bin]};
  std::copy(values.begin(), values.end(), parameters);
}

/// One bin's periodogram in each frame of the WMM paper's layout. Returns the number of frames.
std::size_t quell_bin_power(const float* input, std::size_t size, int bin, float* power) {
  std::size_t frames = 0;
  quell::Analyzer<float>(paper_layout()).push({input, size}, [&](const quell::Frame<float>& frame) {
    power[frames++] = frame.periodogram[bin];
  });
  return frames;
}
}
