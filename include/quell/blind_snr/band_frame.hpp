#pragma once

#include <algorithm>
#include <array>
#include <memory>

#include "quell/core/frame.hpp"
#include "quell/detail/fft.hpp"
#include "quell/detail/shared_table.hpp"

namespace quell::inline QUELL_ISA::detail {

inline constexpr Index meter_bands = 32;

/// The lower edge of each band. The last reaches to half the sample rate; those beyond it stay empty.
inline constexpr std::array<double, meter_bands> meter_band_edges_hz{
    0,    50,   110,  170,  235,  300,  365,  430,  520,  610,  700,  830,  960,  1110,  1270,  1450,
    1670, 1920, 2200, 2520, 2900, 3300, 3700, 4200, 4800, 5500, 6300, 7100, 8000, 10000, 13000, 17000};

/// All that the SNR meter keeps of a frame.
template <class T>
struct BandFrame {
  /// They add up to the frame's mean square.
  std::array<T, meter_bands> power;
  /// The cepstral peak below 2 kHz: how regularly the spectrum ripples with harmonics.
  T voicing;
};

template <class T>
class BandAnalysis {
 public:
  explicit BandAnalysis(const FrameLayout& layout)
      : bin_weight_(2 / static_cast<T>(layout.fft_size())), fft_(shared_table<RealFft<T>>(cepstrum_size)) {
    for (std::size_t band = 1; band < meter_band_edges_hz.size(); ++band) {
      first_bin_[band] = layout.bins_up_to(meter_band_edges_hz[band]);
    }
    first_bin_.back() = layout.bins();
    const double cepstrum_rate = cepstrum_size * layout.bin_width_hz();
    shortest_period_ = std::lround(cepstrum_rate / highest_pitch_hz);
    longest_period_ = std::min<Index>(std::lround(cepstrum_rate / lowest_pitch_hz), cepstrum_size / 2);
  }

  BandFrame<T> operator()(const Frame<T>& frame) noexcept {
    BandFrame<T> result{{}, voicing(frame.periodogram)};
    const T* const bins = frame.periodogram.data();
    for (std::size_t band = 0; band < result.power.size(); ++band) {
      T sum = band == 0 ? -bins[0] / 2 : 0;  // DC has no mirror image
      Index bin = first_bin_[band];
      for (; bin + Pack<T>::lanes <= first_bin_[band + 1]; bin += Pack<T>::lanes)
        sum += Pack<T>::load(bins + bin).sum();
      for (; bin < first_bin_[band + 1]; ++bin) sum += bins[bin];
      result.power[band] = bin_weight_ * std::max(sum, T(1e-12) * bins[1]);
    }
    return result;
  }

 private:
  static constexpr Index cepstrum_size = 128;
  static constexpr double lowest_pitch_hz = 70;
  static constexpr double highest_pitch_hz = 330;

  T voicing(const Bins<T>& periodogram) noexcept {
    for (const auto k : packs(real_)) real_[k] = log2(periodogram[k]);
    imag_.fill(0);
    fft_->inverse({real_.data(), imag_.data()}, cepstrum_.data());
    T peak = 0;
    for (Index q = shortest_period_; q < longest_period_; ++q) {
      peak = std::max(peak, cepstrum_[q] + std::max(std::max(cepstrum_[q - 1], cepstrum_[q + 1]), T(0)) / 2);
    }
    return peak * 2 / cepstrum_size;
  }

  T bin_weight_;
  std::array<Index, meter_bands + 1> first_bin_{};
  Index shortest_period_;
  Index longest_period_;
  std::shared_ptr<const RealFft<T>> fft_;
  PaddedArray<T> real_{cepstrum_size / 2 + 1};
  PaddedArray<T> imag_{cepstrum_size / 2 + 1};
  PaddedArray<T> cepstrum_{cepstrum_size};
};

}  // namespace quell::inline QUELL_ISA::detail
