#pragma once

#include <algorithm>
#include <bit>
#include <cmath>
#include <concepts>
#include <cstdint>
#include <cstring>
#include <limits>
#include <type_traits>

#include "quell/simd/shuffle.hpp"

namespace quell::inline QUELL_ISA::detail {

template <std::floating_point To, class From>
QUELL_INLINE To convert_sample(From sample) noexcept {
  return std::same_as<From, std::int16_t> ? static_cast<To>(sample) / 32768 : static_cast<To>(sample);
}

template <std::same_as<std::int16_t> To, std::floating_point From>
QUELL_INLINE To convert_sample(From sample) noexcept {
  // The offset makes truncation round to nearest.
  const From offset = std::min(std::max(sample * 32768 + From(32768.5), From(0)), From(65535));
  return static_cast<To>(static_cast<std::int32_t>(offset) - 32768);
}

/// Copies whole packs into or out of one channel of a stereo signal, and returns how many samples that was. It stops
/// short of the last sample, which in the right channel has no neighbour after it.
template <std::floating_point T>
QUELL_INLINE Index copy_stereo_packs(const T* from, Index from_stride, T* to, Index to_stride, Index count) noexcept {
  constexpr Index lanes = Pack<T>::lanes;
  const auto channels_at = [](const T* at) { return deinterleave(Pack<T>::load(at), Pack<T>::load(at + lanes)); };
  Index i = 0;
  if (from_stride == 2 && to_stride == 1) {
    for (; i + lanes < count; i += lanes) channels_at(from + 2 * i)[0].store(to + i);
  } else if (from_stride == 1 && to_stride == 2) {
    for (; i + lanes < count; i += lanes) {
      const auto [low, high] = interleave<1>(Pack<T>::load(from + i), channels_at(to + 2 * i)[1]);
      low.store(to + 2 * i);
      high.store(to + 2 * i + lanes);
    }
  }
  return i;
}

/// Copies and converts one channel. A stride is the number of channels that are interleaved on that side.
template <class From, class To>
QUELL_INLINE void copy_samples(const From* __restrict from, Index from_stride, To* __restrict to, Index to_stride,
                               Index count) noexcept {
  Index i = 0;
  if (from_stride == 1 && to_stride == 1) {
    // Compilers vectorise a loop of fixed length even at -O2, and for short blocks it beats a call to memcpy.
    for (; i + max_lanes <= count; i += max_lanes) {
      if constexpr (std::same_as<From, To>) {
        std::memcpy(to + i, from + i, max_lanes * sizeof(To));
      } else {
        for (Index k = 0; k < max_lanes; ++k) to[i + k] = convert_sample<To>(from[i + k]);
      }
    }
  } else if constexpr (std::same_as<From, To>) {
    i = copy_stereo_packs(from, from_stride, to, to_stride, count);
  }
  for (; i < count; ++i) to[i * to_stride] = convert_sample<To>(from[i * from_stride]);
}

/// Reverses interleaved samples in time. The channels keep their order.
template <class T>
void reverse_samples(T* samples, Index count, Index channels) noexcept {
  constexpr Index lanes = Pack<T>::lanes;
  T* low = samples;
  T* high = samples + count;
  for (; high - low >= 2 * lanes; low += lanes, high -= lanes) {
    const auto first = Pack<T>::load(low);
    Pack<T>::load(high - lanes).reversed().store(low);
    first.reversed().store(high - lanes);
  }
  std::reverse(low, high);
  if (channels == 1) return;
  Index i = 0;
  for (; channels == 2 && lanes > 1 && i + lanes <= count; i += lanes) {
    const auto pairs = Pack<T>::load(samples + i);
    shuffle<[](Index lane) { return lane ^ 1; }>(pairs, pairs).store(samples + i);
  }
  for (; i < count; i += channels) std::reverse(samples + i, samples + i + channels);
}

/// Zeroes what cannot be sound: NaN, magnitudes over 2^32 and magnitudes under 2^-40, whose powers would be subnormal.
/// It compares bits, because -ffast-math removes floating-point tests for NaN. `samples` must have room for
/// `max_lanes - 1` more, which are screened too.
template <std::floating_point T>
void screen_samples(T* samples, Index count) noexcept {
  using Bits = std::conditional_t<sizeof(T) == 4, std::int32_t, std::int64_t>;
  constexpr auto quietest = std::bit_cast<Bits>(T(0x1p-40));
  constexpr auto loudest = std::bit_cast<Bits>(T(0x1p32));
  for (Index i = 0; i < count; i += max_lanes) {
    for (Index k = 0; k < max_lanes; ++k) {
      Bits bits = 0;
      std::memcpy(&bits, samples + i + k, sizeof bits);
      const Bits magnitude = bits & std::numeric_limits<Bits>::max();
      bits &= -static_cast<Bits>((magnitude >= quietest) & (magnitude <= loudest));
      std::memcpy(samples + i + k, &bits, sizeof bits);
    }
  }
}

}  // namespace quell::inline QUELL_ISA::detail
