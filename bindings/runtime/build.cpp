// The runtime's interfaces on the facades. This file is compiled once for each instruction set, and QUELL_BUILD names
// its table. Nothing here may run at load, when the CPU has not yet been asked what it can do.

#include "runtime/build.hpp"

#include <stdexcept>
#include <utility>

#include "quell/recording.hpp"
#include "quell/snr_meter.hpp"

namespace quell::runtime {
namespace {

class BuiltDenoiser final : public Denoiser {
 public:
  explicit BuiltDenoiser(const DenoiserOptions& options) : denoiser_(options) {}

  std::size_t process(std::span<const float> input, std::span<float> output) noexcept override {
    return denoiser_.process(input, output);
  }
  std::size_t process(std::span<const std::int16_t> input, std::span<std::int16_t> output) noexcept override {
    return denoiser_.process(input, output);
  }
  void process_planar(const float* const* input, float* const* output, std::size_t count) noexcept override {
    denoiser_.process_planar(input, output, count);
  }
  std::size_t flush(std::span<float> tail) noexcept override { return denoiser_.flush(tail); }
  std::size_t flush(std::span<std::int16_t> tail) noexcept override { return denoiser_.flush(tail); }
  void prime(std::span<const float> noise) noexcept override { denoiser_.prime(noise); }
  void reset() noexcept override { denoiser_.reset(); }
  void set_max_attenuation_db(double db) noexcept override { denoiser_.set_max_attenuation_db(db); }
  Levels levels(int channel) const noexcept override { return denoiser_.levels(channel); }
  std::size_t latency_samples() const noexcept override { return denoiser_.latency_samples(); }
  int channels() const noexcept override { return denoiser_.channels(); }

 private:
  quell::Denoiser<float> denoiser_;
};

class BuiltRecording final : public Recording {
 public:
  BuiltRecording(const DenoiserOptions& options, Sink sink) : recording_(options, std::move(sink)) {}

  void learn_noise(std::span<const float> noise) override { recording_.learn_noise(noise); }
  bool wants_first_pass() const noexcept override { return recording_.wants_first_pass(); }
  void first_pass(std::span<const float> samples) override { recording_.first_pass(samples); }
  void push(std::span<const float> samples) override { recording_.push(samples); }
  void finish() override { recording_.finish(); }

 private:
  RecordingDenoiser<float> recording_;
};

class BuiltMeter final : public Meter {
 public:
  explicit BuiltMeter(const SnrMeterOptions& options) : meter_(options) {}

  void push(std::span<const float> samples, int stride) override { meter_.push(samples, stride); }
  SnrEstimate estimate() override { return meter_.estimate(); }
  std::vector<SpeechSegment> segments() override { return meter_.segments(); }
  void reset() noexcept override { meter_.reset(); }

  std::vector<LevelCell> levels() const override {
    const LogPowerHistogram* const histogram = meter_.levels();
    if (histogram == nullptr || histogram->empty()) return {};
    const LogPowerMixture mixture = fit_mixture(*histogram);
    std::vector<LevelCell> cells;
    for (Index cell = 0; cell < histogram->cells(); ++cell) {
      const double db = histogram->level_db(cell);
      cells.push_back({db, histogram->count(cell), mixture.noise.density(db), mixture.noisy_speech.density(db)});
    }
    return cells;
  }

 private:
  SnrMeter<float> meter_;
};

Analysis analyze_hops(std::span<const float> samples, const DenoiserOptions& options) {
  if (options.channels != 1) throw std::invalid_argument("an analysis is of one channel");
  quell::Denoiser<float> denoiser = prepared_denoiser(samples, options, {});
  const FrameLayout& layout = denoiser.layout();
  const auto hop = static_cast<std::size_t>(layout.hop_size());
  const auto bins = static_cast<std::size_t>(layout.bins());
  const std::size_t rows = samples.size() / hop;

  Analysis analysis;
  for (Index bin = 0; bin < layout.bins(); ++bin) analysis.frequency_hz.push_back(layout.frequency_hz(bin));
  for (auto* table : {&analysis.periodogram, &analysis.noise_psd, &analysis.prior_snr, &analysis.gain}) {
    table->reserve(rows * bins);
  }
  std::vector<float> unused_output(hop);
  for (std::size_t row = 0; row < rows; ++row) {
    denoiser.process(samples.subspan(row * hop, hop), unused_output);
    const auto add_row = [&](std::vector<float>& table, const Bins<float>& values, float in_silence) {
      if (denoiser.is_silent()) {
        table.insert(table.end(), bins, in_silence);
      } else {
        table.insert(table.end(), values.data(), values.data() + bins);
      }
    };
    const Frame<float>& frame = denoiser.frame();
    analysis.time_s.push_back(frame.time_s);
    add_row(analysis.periodogram, frame.periodogram, 0);
    add_row(analysis.noise_psd, frame.noise_psd, 0);
    add_row(analysis.prior_snr, frame.prior_snr, 0);
    add_row(analysis.gain, frame.gain, 1);
  }
  return analysis;
}

template <class Base, class Built, class... Arguments>
std::unique_ptr<Base> make(Arguments... arguments) {
  return std::make_unique<Built>(std::forward<Arguments>(arguments)...);
}

}  // namespace

extern "C" constinit const Build QUELL_BUILD{make<Denoiser, BuiltDenoiser, const DenoiserOptions&>,
                                             make<Recording, BuiltRecording, const DenoiserOptions&, Recording::Sink>,
                                             make<Meter, BuiltMeter, const SnrMeterOptions&>, analyze_hops};

}  // namespace quell::runtime
