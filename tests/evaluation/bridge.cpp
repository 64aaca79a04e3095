// What the evaluation needs of the library and the Python package does not offer: the metrics, the WMM paper's chains
// with their options, and the fitted models. bridge.py is its other half.

#include <algorithm>
#include <limits>
#include <quell/quell.hpp>

namespace {

using Samples = std::span<const float>;

double or_nan(std::optional<double> value) { return value.value_or(std::numeric_limits<double>::quiet_NaN()); }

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
  quell::Stream stream(layout, std::move(chain) | compare, {.mirror_offsets = false});  // as the papers' methods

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

/// Fits the WMM to speech + noise. Gives a row of all bins for each of 1 / sqrt(P_S), lambda_N_alpha, lambda_1,
/// lambda_2 and pi_2.
void quell_fit_wmm(const float* input, std::size_t size, const double* shape, float* parameters) {
  const quell::FrameLayout layout = paper_layout();
  auto stages = quell::MinimumStatistics<float>(layout) |
                quell::WmmFit<float>(layout, {.alpha = shape[0], .beta = shape[1], .peak_cap_db = quell::unlimited});
  quell::Analyzer<float>(layout).push({input, size}, [&](quell::Frame<float>& frame) { stages.process(frame); });
  const quell::WmmModel<float> model = stages.get<quell::WmmFit<float>>().model();
  for (const auto* row : {&model.normaliser, &model.lambda_n_alpha, &model.lambda_1, &model.lambda_2, &model.pi_2})
    parameters = std::copy_n(row->data(), row->size(), parameters);
}

/// The GMM paper's broadband fit. Gives the noisy speech's mean and variance less the noise's, in dB and dB squared.
void quell_fit_gmm(const float* input, std::size_t size, int rate, double* differences) {
  quell::BroadbandLevels<float> levels(rate);
  levels.push({input, size});
  const auto [noise, speech] = quell::fit_mixture(levels.histogram());
  differences[0] = speech.mean_db - noise.mean_db;
  differences[1] = speech.variance - noise.variance;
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
