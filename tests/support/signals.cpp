#include "support/signals.hpp"

#include <algorithm>
#include <complex>
#include <fstream>
#include <numbers>
#include <random>

namespace quell::test {
namespace {

constexpr double two_pi = 2 * std::numbers::pi;

struct Syllable {
  double start_s;
  double length_s;
  double amplitude;
  double pitch_hz;
  double glide;
  std::array<double, 3> formants_hz;
};

void add_syllable(Signal& signal, const Syllable& syllable, const TalkerOptions& options) {
  std::vector<double> harmonics;
  for (int n = 1; n * syllable.pitch_hz * 1.2 < options.top_hz; ++n) {
    const double hz = n * syllable.pitch_hz;
    double response = 0.05;
    for (const double formant : syllable.formants_hz) response += 1 / (1 + std::pow((hz - formant) / 150, 2));
    harmonics.push_back(response / (1 + hz / 500));
  }
  const std::size_t end =
      std::min(signal.size(), samples_in(syllable.start_s + syllable.length_s, options.sample_rate));
  for (std::size_t i = samples_in(std::max(syllable.start_s, 0.0), options.sample_rate); i < end; ++i) {
    const double t = static_cast<double>(i) / options.sample_rate - syllable.start_s;
    const double progress = std::clamp(t / syllable.length_s, 0.0, 1.0);
    const auto turn = std::polar(1.0, two_pi * syllable.pitch_hz * t * (1 + syllable.glide * progress / 2));
    std::complex<double> phasor = 1;
    double sum = 0;
    for (const double harmonic : harmonics) sum += harmonic * (phasor *= turn).imag();
    signal[i] =
        static_cast<float>(syllable.amplitude * std::sqrt(std::abs(std::sin(std::numbers::pi * progress))) * sum);
  }
}

}  // namespace

Signal white_noise(double seconds, double rms, unsigned seed, int sample_rate) {
  std::mt19937 random(seed);
  std::normal_distribution<float> normal(0, static_cast<float>(rms));
  Signal noise(samples_in(seconds, sample_rate));
  for (float& sample : noise) sample = normal(random);
  return noise;
}

Signal tone(double seconds, double hz, double amplitude, int sample_rate) {
  Signal signal(samples_in(seconds, sample_rate));
  for (std::size_t i = 0; i < signal.size(); ++i) {
    signal[i] = static_cast<float>(amplitude * std::cos(two_pi * hz * static_cast<double>(i) / sample_rate));
  }
  return signal;
}

Signal talker(double seconds, const TalkerOptions& options) {
  std::mt19937 random(options.seed);
  const auto uniform = [&](double low, double high) { return std::uniform_real_distribution(low, high)(random); };
  Signal signal(samples_in(seconds, options.sample_rate));
  double start_s = options.lead_s;
  for (int count = 1; start_s < seconds; ++count) {
    const Syllable syllable{
        start_s,           uniform(0.12, 0.3),   db_to_amplitude(-uniform(0, 1) * options.range_db),
        uniform(110, 200), uniform(-0.15, 0.15), {uniform(300, 800), uniform(900, 2200), uniform(2300, 3100)}};
    add_syllable(signal, syllable, options);
    start_s += syllable.length_s + (count % 3 == 0 ? 0.35 : 0.04);
  }
  return 0.05 / db_to_amplitude(power_db(signal)) * signal;
}

Signal real_speech() {
  constexpr int header_bytes = 44;
  std::ifstream file(QUELL_SOURCE_DIR "/examples/demo/speech.wav", std::ios::binary);
  file.seekg(header_bytes);
  Signal signal;
  for (std::array<char, 2> bytes{}; file.read(bytes.data(), 2);) {
    signal.push_back(static_cast<float>(std::bit_cast<std::int16_t>(bytes)) / 32768);
  }
  return signal;
}

Signal operator+(Signal a, View b) {
  for (std::size_t i = 0; i < std::min(a.size(), b.size()); ++i) a[i] += b[i];
  return a;
}

Signal operator-(Signal a, View b) { return std::move(a) + -1.0 * Signal(b.begin(), b.end()); }

Signal operator*(double gain, Signal a) {
  for (float& sample : a) sample *= static_cast<float>(gain);
  return a;
}

Signal join(std::initializer_list<Signal> parts) {
  Signal whole;
  for (const Signal& part : parts) whole.insert(whole.end(), part.begin(), part.end());
  return whole;
}

Signal interleave(View left, View right) {
  Signal stereo;
  for (std::size_t i = 0; i < left.size(); ++i) stereo.insert(stereo.end(), {left[i], right[i]});
  return stereo;
}

Signal channel_of(View stereo, std::size_t channel) {
  Signal mono;
  for (std::size_t i = channel; i < stereo.size(); i += 2) mono.push_back(stereo[i]);
  return mono;
}

View between(View signal, double from_s, double to_s, int sample_rate) {
  return signal.first(samples_in(to_s, sample_rate)).subspan(samples_in(from_s, sample_rate));
}

double power_db(View signal) {
  double sum = 1e-60;
  for (const double sample : signal) sum += sample * sample;
  return power_to_db(sum / static_cast<double>(signal.size()));
}

double drop_db(View input, View output, double from_s, double to_s) {
  return power_db(between(input, from_s, to_s)) - power_db(between(output, from_s, to_s));
}

double log_kurtosis_ratio(View before, View after) {
  const auto kurtosis = [](View signal) {
    const auto frames = periodograms(FrameLayout({.sample_rate = rate}), signal);
    std::array<double, 3> moments{};
    for (std::size_t k = 4; k < 250; ++k) {
      double total = 0;  // each bin is taken against its own power, since a fixed colour is no musical noise
      for (const auto& frame : frames) total += frame[k];
      for (const auto& frame : frames) {
        const double share = frame[k] / total;
        moments = {moments[0] + 1, moments[1] + std::pow(share, 2), moments[2] + std::pow(share, 4)};
      }
    }
    return moments[0] * moments[2] / (moments[1] * moments[1]);
  };
  return std::log(kurtosis(after) / kurtosis(before));
}

double si_sdr_db(View clean, View processed) {
  SiSdr measure;
  for (std::size_t i = 0; i < clean.size(); ++i) measure.add(clean[i], processed[i]);
  return measure.db().value();
}

std::vector<std::vector<double>> periodograms(const FrameLayout& layout, View signal) {
  std::vector<std::vector<double>> frames;
  Analyzer<float>(layout).push(signal, [&](const Frame<float>& frame) {
    frames.emplace_back(frame.periodogram.begin(), frame.periodogram.end());
  });
  return frames;
}

double band_db(View signal, double low_hz, double high_hz, int sample_rate) {
  const FrameLayout layout({.sample_rate = sample_rate, .window_ms = 64, .window = Window::hann});
  double sum = 0;
  double count = 0;
  for (const std::vector<double>& frame : periodograms(layout, signal)) {
    for (Index bin = layout.bins_up_to(low_hz) - 1; bin < layout.bins_up_to(high_hz); ++bin, ++count)
      sum += frame.data()[bin];
  }
  return power_to_db(sum / count);
}

Signal live(View input, DenoiserOptions options) {
  options.causal = true;
  return denoise(input, options);
}

}  // namespace quell::test
