#pragma once

// The facades on float, compiled once for each instruction set and free of Eigen. The C library, the Python package,
// the program and the plugin are clients of this header. It is not installed. Whatever a facade refuses, its maker here
// refuses too, with std::invalid_argument.

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <span>
#include <string_view>
#include <vector>

#include "quell/blind_snr/estimate.hpp"
#include "quell/options.hpp"

namespace quell::runtime {

/// An object that lives inside one of the builds.
class Interface {
 public:
  Interface() = default;
  Interface(const Interface&) = delete;
  Interface& operator=(const Interface&) = delete;
  virtual ~Interface() = default;
};

/// A quell::Denoiser<float>.
class Denoiser : public Interface {
 public:
  virtual std::size_t process(std::span<const float> input, std::span<float> output) noexcept = 0;
  virtual std::size_t process(std::span<const std::int16_t> input, std::span<std::int16_t> output) noexcept = 0;
  virtual void process_planar(const float* const* input, float* const* output, std::size_t count) noexcept = 0;
  virtual std::size_t flush(std::span<float> tail) noexcept = 0;
  virtual std::size_t flush(std::span<std::int16_t> tail) noexcept = 0;
  virtual void prime(std::span<const float> noise) noexcept = 0;
  virtual void reset() noexcept = 0;
  virtual void set_max_attenuation_db(double db) noexcept = 0;
  virtual Levels levels(int channel) const noexcept = 0;
  virtual std::size_t latency_samples() const noexcept = 0;
  virtual int channels() const noexcept = 0;
};

/// A quell::RecordingDenoiser<float>. All samples are interleaved, and the calls come in the order shown.
class Recording : public Interface {
 public:
  /// Gets the next samples of the input, and the same samples denoised. What it throws passes through.
  using Sink = std::function<void(std::span<const float> input, std::span<const float> output)>;

  /// Optional: a sample of the noise alone.
  virtual void learn_noise(std::span<const float> noise) = 0;
  /// If so, give all of the recording to `first_pass` where it can be read twice. Without that a method learns as it
  /// goes, or `push` refuses if it cannot.
  virtual bool wants_first_pass() const noexcept = 0;
  virtual void first_pass(std::span<const float> samples) = 0;
  virtual void push(std::span<const float> samples) = 0;
  virtual void finish() = 0;
};

/// One cell of a histogram of levels, with the two Gaussians that the GMM paper fits to it.
struct LevelCell {
  double level_db;
  double count;
  double noise_density;  ///< share of all frames per dB
  double noisy_speech_density;
};

/// A quell::SnrMeter<float>.
class Meter : public Interface {
 public:
  virtual void push(std::span<const float> samples, int stride) = 0;
  virtual SnrEstimate estimate() = 0;
  /// Empty unless it was made to keep them.
  virtual std::vector<SpeechSegment> segments() = 0;
  /// From the lowest level to the highest. Empty but for the GMM methods.
  virtual std::vector<LevelCell> levels() const = 0;
  virtual void reset() noexcept = 0;
};

/// What a method makes of one channel as it goes forward. The last four are tables with a row for each hop.
struct Analysis {
  std::vector<double> frequency_hz;
  std::vector<double> time_s;  ///< of the end of each frame
  std::vector<float> periodogram;
  std::vector<float> noise_psd;
  std::vector<float> prior_snr;
  std::vector<float> gain;
};

std::unique_ptr<Denoiser> make_denoiser(const DenoiserOptions& options);
std::unique_ptr<Recording> make_recording(const DenoiserOptions& options, Recording::Sink sink);
std::unique_ptr<Meter> make_meter(SampleRate sample_rate, SnrMethod method, bool keep_segments = false);
Analysis analyze(std::span<const float> samples, const DenoiserOptions& options);

/// The build in use, such as "avx2": the best that this CPU runs, unless QUELL_INSTRUCTION_SET in the environment names
/// another. If that one is missing or cannot run, this and the makers throw std::runtime_error.
const char* instruction_set();

}  // namespace quell::runtime
