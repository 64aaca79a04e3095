#pragma once

#include <algorithm>
#include <cmath>
#include <memory>
#include <utility>

#include "quell/core/processor.hpp"
#include "quell/detail/fft.hpp"
#include "quell/detail/shared_table.hpp"
#include "quell/detail/work_space.hpp"

namespace quell::inline QUELL_ISA {

struct CepstralOptions {
  /// The raw estimate is the periodogram less this many times the noise, and at least `floor_db` of the noise.
  double oversubtraction = 2.5;
  double floor_db = -5.9;
  /// Quefrencies below this are the spectral envelope, and those above it the fine structure.
  double envelope_quefrency_ms = 2.3;
  // Time constants
  double envelope_ms = 15;
  double fine_structure_ms = 225;
  double pitch_ms = 3;
  /// How long a quefrency that held the pitch stays quick.
  double pitch_release_ms = 140;
  /// The height, in log2 of power, from which a cepstral peak counts as pitch, and the range over which it begins to.
  double pitch_threshold = 0.23;
  double pitch_softness = 0.12;
  /// Deepens the harmonics by this share, since noise fills the valleys between them.
  double pitch_boost = 1.1;

  bool operator==(const CepstralOptions&) const = default;
};

/// The a priori SNR by smoothing in the cepstrum (after Breithaupt, Gerkmann and Martin 2008).
///
/// Speech fills few quefrencies: the envelope and the pitch. Those follow the signal quickly, and the rest, where
/// musical noise lives, slowly. The paper picks one pitch peak; here every peak counts by its height, so that the
/// result never jumps. Above 4 kHz, where harmonics are faint, only the envelope is kept.
template <std::floating_point T>
class CepstralSnr : public Stage<T, Field::noise_psd, Field::prior_snr> {
 public:
  explicit CepstralSnr(const FrameLayout& layout, const CepstralOptions& options = {})
      : CepstralSnr::Stage(layout),
        options_(checked(options)),
        fft_(detail::shared_table<detail::RealFft<T>>(cepstrum_size(layout))),
        quefrencies_(detail::shared_table<Quefrencies>(std::pair(layout, options))),
        floor_(static_cast<T>(db_to_power(options.floor_db))),
        pitch_smoothing_(static_cast<T>(layout.keep(options.pitch_ms))),
        release_(static_cast<T>(layout.keep(options.pitch_release_ms))) {}

  void process(Frame<T>& frame) noexcept {
    auto log_snr = log_snr_.borrow();
    estimate_raw(frame, log_snr);
    smooth_low_bins(frame.noise_psd, log_snr);
    Bins<T> upper(assume_padded, log_snr.data() + covered_bins(), log_snr.size() - covered_bins());
    blur_across_bins<7>(upper);
    for (const auto k : packs(log_snr)) frame.prior_snr[k] = exp2(clamp(log_snr[k], -20, 40));
  }

  void reset() noexcept { started_ = false; }

 private:
  /// The overall level and tilt are not smoothed at all.
  static constexpr double level_quefrency_ms = 0.16;

  struct Quefrencies {
    PaddedArray<T> resting_smoothing;
    PaddedArray<T> is_pitch_range;

    explicit Quefrencies(const std::pair<FrameLayout, CepstralOptions>& key)
        : resting_smoothing(cepstrum_size(key.first) / 2 + 1), is_pitch_range(resting_smoothing.size()) {
      const auto& [layout, options] = key;
      const double quefrencies_per_ms = static_cast<double>(cepstrum_size(layout)) * layout.bin_width_hz() / 1000;
      for (Index q = 0; q < resting_smoothing.size(); ++q) {
        const double ms = static_cast<double>(q) / quefrencies_per_ms;
        const double fine = std::clamp((ms - options.envelope_quefrency_ms) * quefrencies_per_ms + 0.5, 0.0, 1.0);
        resting_smoothing[q] = ms < level_quefrency_ms
                                   ? 0
                                   : static_cast<T>(std::lerp(layout.keep(options.envelope_ms),
                                                              layout.keep(options.fine_structure_ms), fine));
        is_pitch_range[q] = ms >= 2.5 && ms <= 14.4;  // 400 to 70 Hz
      }
    }
  };

  static CepstralOptions checked(const CepstralOptions& options) {
    detail::require_within(options.oversubtraction, 0, 100, "oversubtraction must be from 0 to 100");
    detail::require_within(options.floor_db, -60, 20, "floor_db must be from -60 to 20");
    detail::require_within(options.pitch_softness, 1e-3, 100, "pitch_softness must be from 0.001 to 100");
    detail::require_weights({options.pitch_threshold, options.pitch_boost});
    for (const double ms : {options.envelope_quefrency_ms, options.envelope_ms, options.fine_structure_ms,
                            options.pitch_ms, options.pitch_release_ms}) {
      detail::require_within(ms, 0, 60000, "a time must be from 0 to 60000 ms");
    }
    return options;
  }

  // Asking for a little under 4 kHz gives the same size at 44.1 kHz as at 48.
  static Index cepstrum_size(const FrameLayout& layout) noexcept {
    return std::min(layout.fft_size(), detail::fft_size_for(2 * layout.bins_up_to(3600)));
  }

  /// The bins that are smoothed in the cepstrum: whole packs.
  Index covered_bins() const noexcept { return fft_->size() / 2; }

  void estimate_raw(const Frame<T>& frame, Bins<T> log_snr) const noexcept {
    const Index fine_bins = this->layout().fine_bins();
    const Pack<T> fine = options_.oversubtraction;
    const Pack<T> pooled = options_.oversubtraction / std::sqrt(FrameLayout::pool_size);  // as the scatter shrinks
    for (const auto k : packs(log_snr)) {
      const auto oversubtraction = k.first < fine_bins ? fine : pooled;
      log_snr[k] = log2(max(ratio(frame.periodogram[k], frame.noise_psd[k]) - oversubtraction, floor_));
    }
  }

  void smooth_low_bins(const Bins<T> noise_psd, Bins<T> log_snr) noexcept {
    auto log_noise = log_noise_.borrow();
    auto log_speech = log_speech_.borrow();
    auto imag = imag_.borrow();
    auto cepstrum = cepstrum_.borrow();
    for (const auto k : packs(log_noise)) log_noise[k] = log2(noise_psd[k]);
    for (const auto k : packs(log_noise)) log_speech[k] = log_snr[k] + log_noise[k];
    fill(imag, 0);
    fft_->inverse({log_speech.data(), imag.data()}, cepstrum.data());
    smooth_cepstrum(cepstrum);
    fft_->forward(cepstrum.data(), {log_speech.data(), imag.data()});
    for (const auto k : Packs<T>{covered_bins()}) log_snr[k] = log_speech[k] - log_noise[k];
  }

  // The cepstrum is even, so its first half, doubled, has the same real spectrum.
  void smooth_cepstrum(Bins<T> cepstrum) noexcept {
    auto peaks = peaks_.borrow();
    const Bins<T> resting_smoothing = quefrencies_->resting_smoothing;
    const Bins<T> is_pitch_range = quefrencies_->is_pitch_range;
    const Index half = peaks.size() - 1;
    const T scale = 1 / static_cast<T>(half);
    // A flat spectrum has a cepstrum of zeros, and the offset keeps its average from fading into subnormal numbers.
    for (const auto q : packs(peaks)) peaks[q] = cepstrum[q] = scale * cepstrum[q] + 1e-12;
    if (!started_) {
      copy(cepstrum, smoothed_);
      copy(resting_smoothing, smoothing_);
      started_ = true;
    }
    smooth_across_bins(peaks);
    smooth_across_bins(peaks);

    const Pack<T> threshold = options_.pitch_threshold;
    const Pack<T> per_softness = 1 / options_.pitch_softness;
    const Pack<T> boost = options_.pitch_boost;
    for (const auto q : packs(peaks)) {
      const auto pitch = is_pitch_range[q] * clamp((peaks[q] - threshold) * per_softness + 0.5, 0, 1);
      smoothing_[q] = min(blend(smoothing_[q], resting_smoothing[q], release_),
                          blend(Pack<T>(pitch_smoothing_), resting_smoothing[q], pitch));
      smoothed_[q] = blend(smoothed_[q], cepstrum[q], smoothing_[q]);
      cepstrum[q] = smoothed_[q] * (2 + 2 * boost * pitch);
    }
    cepstrum[0] /= 2;
    cepstrum[half] /= 2;
    std::fill(cepstrum.data() + half + 1, cepstrum.data() + 2 * half, T(0));
  }

  CepstralOptions options_;
  std::shared_ptr<const detail::RealFft<T>> fft_;
  std::shared_ptr<const Quefrencies> quefrencies_;
  T floor_;
  T pitch_smoothing_;
  T release_;
  PaddedArray<T> smoothing_{fft_->size() / 2 + 1};
  PaddedArray<T> smoothed_{smoothing_.size()};
  detail::WorkSpace<T> log_snr_{this->layout().bins()};
  // With a 32 ms window the cepstrum has 256 values.
  detail::WorkSpace<T, 144> log_noise_{smoothing_.size()};
  detail::WorkSpace<T, 144> log_speech_{smoothing_.size()};
  detail::WorkSpace<T, 144> peaks_{smoothing_.size()};
  detail::WorkSpace<T, 144> imag_{smoothing_.size()};
  detail::WorkSpace<T, 256> cepstrum_{fft_->size()};
  bool started_ = false;
};

}  // namespace quell::inline QUELL_ISA
