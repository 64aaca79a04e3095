#pragma once

#include <algorithm>
#include <cmath>
#include <memory>
#include <utility>

#include "quell/core/processor.hpp"
#include "quell/detail/shared_table.hpp"
#include "quell/detail/work_space.hpp"
#include "quell/statistics/talker_level.hpp"

namespace quell::inline QUELL_ISA {

struct SpeechSpectrumOptions {
  /// The a priori SNR is scaled by the ratio of the speech's shape to the noise's, to this power.
  double strength = 0.14;
  /// The speech's shape peaks here, and falls by these slopes below and above, as far as 8 kHz.
  double peak_hz = 175;
  double low_db_per_octave = 26;
  double high_db_per_octave = 5.2;
  /// It is lowered by this many dB for each dB that the talker stands over the noise, from 0 to 40.
  double loud_talker_weight = 0.22;

  bool operator==(const SpeechSpectrumOptions&) const = default;
};

/// Brings in what is known of speech in general. Where the noise is weak for the shape of speech, a rise in power is
/// more likely speech than where the noise is strong. And under a loud talker, a small rise is more likely background.
template <std::floating_point T>
class SpeechSpectrumPrior : public Stage<T, Field::noise_psd | Field::prior_snr, Field::prior_snr> {
 public:
  explicit SpeechSpectrumPrior(const FrameLayout& layout, const SpeechSpectrumOptions& options = {})
      : SpeechSpectrumPrior::Stage(layout), options_(options), level_(layout) {
    detail::require_within(options.strength, 0, 1, "strength must be from 0 to 1");
    detail::require_within(options.peak_hz, 1, 8000, "peak_hz must be from 1 to 8000");
    detail::require_weights({options.low_db_per_octave, options.high_db_per_octave});
    detail::require_within(options.loud_talker_weight, -1, 1, "loud_talker_weight must be from -1 to 1");
    shape_ = detail::shared_table<Shape>(std::pair(layout, options));
  }

  void process(Frame<T>& frame) noexcept {
    level_.update(frame);
    const Pack<T> log_noise_level = std::log2(level_.noise());
    const Pack<T> caution = options_.loud_talker_weight * std::min(std::log2(level_.talker() / level_.noise()), 13.0);
    const Pack<T> strength = options_.strength;
    auto log2_factor = log2_factor_.borrow();
    const Bins<T> log_shape = shape_->log_power;
    for (const auto k : packs(log_shape)) {
      const auto log_noise_shape = clamp(log2(frame.noise_psd[k]) - log_noise_level, -13, 7);
      log2_factor[k] = strength * (log_shape[k] - log_noise_shape) - caution;
    }
    scale_by_exp2(frame.prior_snr, log2_factor);
  }

  void reset() noexcept { level_.reset(); }

 private:
  struct Shape {
    PaddedArray<T> log_power;

    explicit Shape(const std::pair<FrameLayout, SpeechSpectrumOptions>& key) : log_power(key.first.bins()) {
      const auto& [layout, options] = key;
      PaddedArray<T> hz(layout.bins());
      for (Index bin = 0; bin < hz.size(); ++bin) hz[bin] = static_cast<T>(layout.frequency_hz(bin));
      for (const auto k : packs(log_power)) {
        const auto octaves = log2(clamp(hz[k], 30, 8000) / options.peak_hz);
        const auto level_db = min(options.low_db_per_octave * octaves, -options.high_db_per_octave * octaves);
        log_power[k] = max(octaves_per_db * level_db, -40);
      }
    }
  };

  SpeechSpectrumOptions options_;
  detail::TalkerLevel<T> level_;
  std::shared_ptr<const Shape> shape_;
  detail::WorkSpace<T> log2_factor_{this->layout().bins()};
};

}  // namespace quell::inline QUELL_ISA
