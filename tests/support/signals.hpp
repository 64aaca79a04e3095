#pragma once

// Generated audio, and plain measurements of it.

#include <cstdint>
#include <quell/quell.hpp>
#include <span>
#include <vector>

namespace quell::test {

using Signal = std::vector<float>;
using View = std::span<const float>;

inline constexpr int rate = 16000;

inline std::size_t samples_in(double seconds, double sample_rate = rate) {
  return static_cast<std::size_t>(std::llround(seconds * sample_rate));
}

Signal white_noise(double seconds, double rms, unsigned seed = 1, int sample_rate = rate);
Signal tone(double seconds, double hz, double amplitude, int sample_rate = rate);

struct TalkerOptions {
  int sample_rate = rate;
  double lead_s = 0.4;
  /// Syllables differ in level by up to this.
  double range_db = 10;
  double top_hz = 3800;
  unsigned seed = 1;
};

/// Words of harmonic syllables with moving pitch and formants, and pauses between them, at an RMS of 0.05. It is the
/// same sound at every rate.
Signal talker(double seconds, const TalkerOptions& options = {});

/// The recording in examples/demo.
Signal real_speech();

Signal operator+(Signal a, View b);
Signal operator-(Signal a, View b);
Signal operator*(double gain, Signal a);
Signal join(std::initializer_list<Signal> parts);
Signal interleave(View left, View right);
Signal channel_of(View stereo, std::size_t channel);
View between(View signal, double from_s, double to_s, int sample_rate = rate);

double power_db(View signal);
double drop_db(View input, View output, double from_s, double to_s);
/// Musical noise: by how much processing has made the powers of the bins more peaked.
double log_kurtosis_ratio(View before, View after);
double si_sdr_db(View clean, View processed);
/// The mean power of the bins from `low_hz` to `high_hz`.
double band_db(View signal, double low_hz, double high_hz, int sample_rate = rate);

/// The periodograms of a signal, one for each frame.
std::vector<std::vector<double>> periodograms(const FrameLayout& layout, View signal);

/// What a live Denoiser gives, with its latency removed.
Signal live(View input, DenoiserOptions options);

inline const std::vector<Method> speech_methods{Method::standard, Method::statistical};
inline const std::vector<Method> live_methods{Method::standard, Method::statistical, Method::steady,
                                              Method::wmm,      Method::dd_lsa,      Method::gmm_map,
                                              Method::gmm_cdf,  Method::ms_wiener};
inline const std::vector<Method> all_methods{Method::standard, Method::statistical, Method::steady,
                                             Method::wmm,      Method::wmm_batch,   Method::dd_lsa,
                                             Method::gmm_map,  Method::gmm_cdf,     Method::ms_wiener};

inline FrameLayout paper_layout() { return frame_layout({.sample_rate = rate, .method = Method::wmm}); }

/// Calls `stage.process` on every frame of a signal, then `inspect`.
template <class Stage, class Inspect>
void run_frames(const FrameLayout& layout, View signal, Stage& stage, Inspect inspect) {
  using T = typename Stage::Scalar;
  const std::vector<T> samples(signal.begin(), signal.end());
  Analyzer<T>(layout).push(samples, [&](Frame<T>& frame) {
    stage.process(frame);
    inspect(frame);
  });
}

}  // namespace quell::test
