#pragma once

#include <concepts>
#include <cstdint>
#include <memory>
#include <utility>

#include "quell/core/layout.hpp"
#include "quell/simd/bin_math.hpp"
#include "quell/simd/padded_array.hpp"

namespace quell::inline QUELL_ISA {

/// The arrays of a Frame that one stage makes for another. Combine them with `|`.
enum class Field : unsigned {
  none = 0,
  noise_psd = 1,
  prior_snr = 2,
  speech_probability = 4,
  gain = 8,
  enhanced_power = 16,
  speech_power = 32,
};

constexpr Field operator|(Field a, Field b) noexcept {
  return static_cast<Field>(static_cast<unsigned>(a) | static_cast<unsigned>(b));
}
constexpr Field without(Field all, Field some) noexcept {
  return static_cast<Field>(static_cast<unsigned>(all) & ~static_cast<unsigned>(some));
}
constexpr bool has(Field all, Field some) noexcept { return without(some, all) == Field::none; }

/// One frame of one channel, as views of per-bin arrays from DC to half the sample rate.
///
/// Powers are scaled so that white noise of variance v has the expected value v in every bin, at any rate and with any
/// window. Their `mean_over_spectrum` is therefore the signal's mean square. Ratios are linear, not in dB.
///
/// The spectrum has the layout's `spectrum_bins()` and the other arrays its `bins()`, which are fewer if it pools.
template <std::floating_point T>
struct Frame {
  struct Spectrum {
    Bins<T> real;
    Bins<T> imag;
  };

  Spectrum spectrum;           ///< Y, which lasts only while the frame is being processed
  Bins<T> periodogram;         ///< |Y|^2, always positive and finite
  Bins<T> noise_psd;           ///< lambda_N
  Bins<T> prior_snr;           ///< xi, the expected speech power over lambda_N
  Bins<T> speech_probability;  ///< from 0 to 1
  Bins<T> gain;                ///< multiplies Y; 1 when the chain starts
  Bins<T> enhanced_power;      ///< the previous frame's `speech_power`, which any stage may read and none may write
  Bins<T> speech_power;        ///< gain^2 |Y|^2 before the attenuation limit; set by the limit, or else after the chain
  std::int64_t index = -1;     ///< counts hops since the stream began, silent ones too
  double time_s = 0;           ///< of the end of the frame
  bool is_steady_noise = false;  ///< the last 0.2 s held steady noise and nothing else
  bool is_priming = false;       ///< the frame is from the sample that `prime` was given
};

/// The mean over frequency, in which a pooled bin counts for all the bins that it stands for.
template <class T>
T mean_over_spectrum(const FrameLayout& layout, const Bins<T>& bins) noexcept {
  const Index fine = layout.fine_bins();
  const auto weighted = [&](PackIndex<T> k) { return k.first < fine ? bins[k] : bins[k] * FrameLayout::pool_size; };
  const Index covered = fine + layout.pooled_bins() * FrameLayout::pool_size;
  return mean<T>(layout.bins(), weighted) * (static_cast<T>(layout.bins()) / static_cast<T>(covered));
}

/// A Frame that owns its arrays, but for the spectrum.
template <class T>
class FrameStorage {
 public:
  explicit FrameStorage(const FrameLayout& layout)
      : values_(arrays * padded_size(layout.bins())), frame_(view(layout.bins())) {
    reset();
  }
  FrameStorage(const FrameStorage& other) : values_(other.values_), frame_(view(other.frame_.gain.size())) {
    frame_.index = other.frame_.index;
  }
  FrameStorage(FrameStorage&&) noexcept = default;
  FrameStorage& operator=(FrameStorage other) noexcept {
    values_ = std::move(other.values_);
    std::construct_at(&frame_, other.frame_);  // assigning a Map would copy its values, not rebind it
    return *this;
  }
  ~FrameStorage() = default;

  Frame<T>& frame() noexcept { return frame_; }
  const Frame<T>& frame() const noexcept { return frame_; }

  void reset() noexcept {
    values_.fill(1);  // harmless in any formula, so pad lanes never hold a NaN
    fill(frame_.enhanced_power, 0);
    fill(frame_.speech_power, 0);
    frame_.index = -1;
  }

 private:
  static constexpr Index arrays = 7;

  Frame<T> view(Index bins) noexcept {
    const auto array = [&](Index n) { return Bins<T>(assume_padded, values_.data() + n * padded_size(bins), bins); };
    return {{{assume_padded, nullptr, 0}, {assume_padded, nullptr, 0}},
            array(0),
            array(1),
            array(2),
            array(3),
            array(4),
            array(5),
            array(6)};
  }

  PaddedArray<T> values_;
  Frame<T> frame_;
};

namespace detail {

template <class T>
void measure_speech_power(Frame<T>& frame) noexcept {
  for (const auto k : packs(frame.gain)) {
    // The bound keeps the product clear of subnormal numbers.
    frame.speech_power[k] = square(max(frame.gain[k], 1e-4)) * frame.periodogram[k];
  }
}

}  // namespace detail
}  // namespace quell::inline QUELL_ISA
