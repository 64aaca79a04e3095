#pragma once

#include <bit>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <initializer_list>
#include <stdexcept>

#include "quell/options.hpp"
#include "quell/simd/instruction_set.hpp"

namespace quell::inline QUELL_ISA::detail {

/// The one way that quell refuses an argument. Only set-up code calls it.
inline void require(bool holds, const char* message) {
  if (holds) return;
#if defined(__cpp_exceptions) || defined(_CPPUNWIND)
  throw std::invalid_argument(message);
#else
  std::fprintf(stderr, "quell: %s\n", message);
  std::abort();
#endif
}

inline void require_channels(int channels) {
  require(channels >= 1 && channels <= 64, "there must be 1 to 64 channels");
}

/// False for NaN even under -ffast-math, which lets a compiler drop every floating-point test for it.
inline bool within(double value, double low, double high) noexcept {
  constexpr std::uint64_t sign_bit = 0x8000'0000'0000'0000;
  constexpr std::uint64_t infinity_bits = 0x7ff0'0000'0000'0000;
  const volatile auto bits = std::bit_cast<std::uint64_t>(value);
  return (bits & ~sign_bit) <= infinity_bits && value >= low && value <= high;
}

inline void require_within(double value, double low, double high, const char* message) {
  require(within(value, low, high), message);
}

inline double checked_hz(SampleRate rate) {
  require_within(rate.hz(), 4000, 384000, "the sample rate must be from 4000 to 384000 Hz");
  return rate.hz();
}

inline void require_attenuation(double db) {
  require_within(db, 0, unlimited, "the attenuation limit must be 0 dB or more");
}

/// For exponents and weights, which have no natural range.
inline void require_weights(std::initializer_list<double> weights) {
  for (const double weight : weights) require_within(weight, -100, 100, "a weight must be from -100 to 100");
}

}  // namespace quell::inline QUELL_ISA::detail
