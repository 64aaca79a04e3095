#pragma once

#include <bit>
#include <cmath>
#include <numbers>
#include <utility>
#include <vector>

#include "quell/detail/butterflies.hpp"
#include "quell/simd/padded_array.hpp"

namespace quell::inline QUELL_ISA::detail {

/// The smallest size that RealFft takes and that holds `samples`: 128, 256, 384, 512, 768, 1024, 1536, ...
constexpr Index fft_size_for(Index samples) noexcept {
  const auto power = static_cast<Index>(std::bit_ceil(static_cast<std::size_t>(std::max<Index>(samples, 128))));
  const Index three_quarters = power / 4 * 3;
  return power >= 512 && samples <= three_quarters ? three_quarters : power;
}

/// The DFT of real samples, as a half-size complex Stockham FFT on split arrays. It holds only constants, and works
/// back and forth between the caller's two buffers, so each transform destroys its input.
template <class T>
class RealFft {
 public:
  explicit RealFft(Index size) : half_(size / 2), twiddles_(4 * size), unpack_twiddles_(half_) {
    Index stride = 1;
    Index used = 0;
    while (stride < half_) {
      const Index length = half_ / stride;
      const Index radix = length % 4 == 0 ? 4 : length % 2 == 0 ? 2 : 3;
      passes_.push_back({radix, stride, used});
      used = write_twiddles(passes_.back());
      stride *= radix;
    }
    PaddedArray<T> trimmed(used);
    std::copy_n(twiddles_.data(), used, trimmed.data());
    twiddles_ = std::move(trimmed);

    for (Index k = 1; k <= half_ / 2; ++k) {
      const double angle = std::numbers::pi * static_cast<double>(k) / static_cast<double>(half_);
      unpack_twiddles_[k - 1] = exact_zero(-std::sin(angle) / 2);
      unpack_twiddles_[half_ / 2 + k - 1] = exact_zero(-std::cos(angle) / 2);
    }
  }

  Index size() const noexcept { return 2 * half_; }

  /// `size()` samples to `size() / 2 + 1` bins, unscaled.
  void forward(T* samples, SplitComplex<T> spectrum) const noexcept {
    for (Index i = 0, half = half_; i < half; i += lanes) {
      const auto [even, odd] = deinterleave(Pack<T>::load(samples + 2 * i), Pack<T>::load(samples + 2 * i + lanes));
      spectrum.store(i, {even, odd});
    }
    const SplitComplex<T> packed = transform(spectrum, {samples, samples + half_});
    const T even = packed.real[0];
    const T odd = packed.imag[0];
    mix_mirrored_bins<false>(packed, spectrum);
    spectrum.real[0] = even + odd;
    spectrum.real[half_] = even - odd;
    spectrum.imag[0] = spectrum.imag[half_] = 0;
  }

  /// Undoes `forward`, but for a factor of `size() / 2`.
  void inverse(SplitComplex<T> spectrum, T* samples) const noexcept {
    SplitComplex<T> from = spectrum;
    SplitComplex<T> spare{samples, samples + half_};
    if (passes_.size() % 2 != 0) std::swap(from, spare);  // so that the last pass ends in `spectrum`
    const T dc = spectrum.real[0];
    const T nyquist = spectrum.real[half_];
    mix_mirrored_bins<true>(spectrum, from);
    from.real[0] = (dc + nyquist) / 2;
    from.imag[0] = (dc - nyquist) / 2;
    transform(from.swapped(), spare.swapped());
    for (Index i = 0, half = half_; i < half; i += lanes) {
      const auto z = spectrum.load(i);
      const auto [low, high] = interleave<1>(z.real, z.imag);
      low.store(samples + 2 * i);
      high.store(samples + 2 * i + lanes);
    }
  }

 private:
  static constexpr Index lanes = Pack<T>::lanes;

  /// `stride` interleaved DFTs, each split into `radix` shorter ones.
  struct Pass {
    Index radix;
    Index stride;
    Index first_twiddle;
  };

  // cos(pi / 2) comes out as 6e-17, which would turn quiet signals into subnormal numbers.
  static T exact_zero(double value) noexcept { return std::abs(value) < 1e-12 ? 0 : static_cast<T>(value); }

  // Twiddles lie in the order of use. A pass whose stride is under a register needs one for each lane.
  Index write_twiddles(const Pass& pass) {
    const Index width = pass.stride < lanes ? lanes : 1;
    Index at = pass.first_twiddle;
    for (Index i = 0; i < half_ / pass.radix; i += std::max(pass.stride, lanes)) {
      for (Index output = 1; output < pass.radix; ++output, at += 2 * width) {
        for (Index lane = 0; lane < width; ++lane) {
          const Index turn = (i + lane) / pass.stride * pass.stride * output;
          const double angle = -2 * std::numbers::pi * static_cast<double>(turn) / static_cast<double>(half_);
          twiddles_[at + lane] = exact_zero(std::cos(angle));
          twiddles_[at + width + lane] = exact_zero(std::sin(angle));
        }
      }
    }
    return at;
  }

  /// The complex DFT. Returns whichever of the two buffers holds the result.
  SplitComplex<T> transform(SplitComplex<T> from, SplitComplex<T> to) const noexcept {
    for (const Pass& pass : passes_) {
      if (pass.stride >= lanes) {
        if (pass.radix == 4) wide_pass(pass, from, to, std::make_index_sequence<4>{});
        if (pass.radix == 3) wide_pass(pass, from, to, std::make_index_sequence<3>{});
        if (pass.radix == 2) wide_pass(pass, from, to, std::make_index_sequence<2>{});
      } else if (pass.stride == 1) {
        narrow_pass<1>(pass, from, to);
      } else if constexpr (lanes > 4) {
        narrow_pass<4>(pass, from, to);
      }
      std::swap(from, to);
    }
    return from;
  }

  template <Index stride>
  QUELL_FLATTEN void narrow_pass(const Pass& pass, SplitComplex<T> from, SplitComplex<T> to) const noexcept {
    const Index part = half_ / 4;
    const T* twiddle = twiddles_.data() + pass.first_twiddle;
    for (Index i = 0; i < part; i += lanes, twiddle += 6 * lanes) {
      const auto turned = [twiddle](ComplexPack<T> z, Index n) {
        return z * ComplexPack<T>{Pack<T>::load(twiddle + 2 * n * lanes), Pack<T>::load(twiddle + (2 * n + 1) * lanes)};
      };
      const auto y =
          butterfly<T, 4>({from.load(i), from.load(i + part), from.load(i + 2 * part), from.load(i + 3 * part)});
      const auto b = turned(y[1], 0);
      const auto c = turned(y[2], 1);
      const auto d = turned(y[3], 2);
      store_interleaved<stride>(to.real + 4 * i, y[0].real, b.real, c.real, d.real);
      store_interleaved<stride>(to.imag + 4 * i, y[0].imag, b.imag, c.imag, d.imag);
    }
  }

  template <std::size_t... n>
  QUELL_FLATTEN void wide_pass(const Pass& pass, SplitComplex<T> from, SplitComplex<T> to,
                               std::index_sequence<n...> /*outputs*/) const noexcept {
    constexpr Index radix = sizeof...(n);
    const Index part = half_ / radix;
    const Index stride = pass.stride;
    const auto run_group = [&](Index group, auto turned) {
      for (Index i = 0; i < stride; i += lanes) {
        const auto y = butterfly<T, radix>({from.load(group + i + Index{n} * part)...});
        (to.store(radix * group + i + Index{n} * stride, turned(y[n], Index{n})), ...);
      }
    };
    run_group(0, [](ComplexPack<T> z, Index) { return z; });  // the first group's twiddles are all 1
    const T* twiddle = twiddles_.data() + pass.first_twiddle;
    for (Index group = stride; group < part; group += stride) {
      twiddle += 2 * (radix - 1);
      run_group(group, [twiddle](ComplexPack<T> z, Index output) {
        return output == 0 ? z : z * ComplexPack<T>{twiddle[2 * output - 2], twiddle[2 * output - 1]};
      });
    }
  }

  /// Converts between the DFT of (even + i odd) samples and the real DFT, for all bins but the two at the ends.
  template <bool inverse>
  QUELL_FLATTEN void mix_mirrored_bins(SplitComplex<T> from, SplitComplex<T> to) const noexcept {
    const Index half = half_;
    const T* const twiddles = unpack_twiddles_.data();
    for (Index i = 0; i < half / 2; i += lanes) {
      const auto a = from.load(i + 1);
      const auto b = from.load(half - i - lanes).reversed();
      const auto sine = Pack<T>::load(twiddles + half / 2 + i);
      const auto sum = ComplexPack<T>{a.real + b.real, a.imag - b.imag} * T(0.5);
      const auto turned = ComplexPack<T>{a.real - b.real, a.imag + b.imag} *
                          ComplexPack<T>{Pack<T>::load(twiddles + i), inverse ? 0 - sine : sine};
      to.store(i + 1, sum + turned);
      to.store(half - i - lanes, ComplexPack<T>{sum.real - turned.real, turned.imag - sum.imag}.reversed());
    }
  }

  Index half_;
  std::vector<Pass> passes_;
  PaddedArray<T> twiddles_;
  PaddedArray<T> unpack_twiddles_;
};

}  // namespace quell::inline QUELL_ISA::detail
