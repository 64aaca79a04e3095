#pragma once

// The only header that reaches into Eigen::internal. Eigen chooses the instruction set; this file puts operators on its
// packets, and adds a log2 and an exp2 that cost far less than its own.

// pkg-config does not mark Eigen as a system header, and g++ 12 reports its AVX-512 code even if it is one.
#if defined(__GNUC__)
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wconversion"
#pragma GCC diagnostic ignored "-Wsign-conversion"
#pragma GCC diagnostic ignored "-Wuninitialized"
#if !defined(__clang__)
#pragma GCC diagnostic ignored "-Wmaybe-uninitialized"
#endif
#endif
#include <Eigen/Core>
#if defined(__GNUC__)
#pragma GCC diagnostic pop
#endif

#include <array>
#include <bit>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <numbers>
#include <type_traits>

#include "quell/simd/instruction_set.hpp"

// At -O2 compilers inline little, and one call left in a loop costs more than its arithmetic.
#if defined(__GNUC__) && defined(__OPTIMIZE__)
#define QUELL_INLINE [[gnu::always_inline]] inline
#define QUELL_FLATTEN [[gnu::flatten]]
#elif defined(_MSC_VER) && !defined(_DEBUG)
#define QUELL_INLINE __forceinline
#define QUELL_FLATTEN [[msvc::flatten]]
#else
#define QUELL_INLINE inline
#define QUELL_FLATTEN
#endif

namespace quell::inline QUELL_ISA {

using Index = Eigen::Index;

namespace eigen = Eigen::internal;

/// Lanes of the widest register that any build uses, so that memory layout is the same in all.
inline constexpr Index max_lanes = 16;

/// One SIMD register of T.
template <std::floating_point T>
struct Pack {
  using Packet = typename eigen::packet_traits<T>::type;
  static constexpr Index lanes = eigen::packet_traits<T>::size;
  static_assert(max_lanes % lanes == 0);

  Packet packet;

  Pack() = default;
  /// A number in an equation stands for that number in every lane.
  template <class Number>
    requires std::is_arithmetic_v<Number>
  QUELL_INLINE Pack(Number value) noexcept : packet(eigen::pset1<Packet>(static_cast<T>(value))) {}

  QUELL_INLINE static Pack of(Packet packet) noexcept {
    Pack pack;
    pack.packet = packet;
    return pack;
  }
  QUELL_INLINE static Pack load(const T* from) noexcept { return of(eigen::ploadu<Packet>(from)); }
  QUELL_INLINE void store(T* to) const noexcept { eigen::pstoreu(to, packet); }
  QUELL_INLINE Pack reversed() const noexcept { return of(eigen::preverse(packet)); }
  QUELL_INLINE T first() const noexcept { return eigen::pfirst(packet); }
  QUELL_INLINE T lane(Index i) const noexcept {
    std::array<T, static_cast<std::size_t>(lanes)> values{};
    store(values.data());
    return values[static_cast<std::size_t>(i)];
  }
  QUELL_INLINE T sum() const noexcept { return eigen::predux(packet); }
  QUELL_INLINE T largest() const noexcept { return eigen::predux_max(packet); }

  QUELL_INLINE friend Pack operator+(Pack a, Pack b) noexcept { return of(eigen::padd(a.packet, b.packet)); }
  QUELL_INLINE friend Pack operator-(Pack a, Pack b) noexcept { return of(eigen::psub(a.packet, b.packet)); }
  QUELL_INLINE friend Pack operator*(Pack a, Pack b) noexcept { return of(eigen::pmul(a.packet, b.packet)); }
  QUELL_INLINE friend Pack operator/(Pack a, Pack b) noexcept { return of(eigen::pdiv(a.packet, b.packet)); }
  QUELL_INLINE friend Pack min(Pack a, Pack b) noexcept { return of(eigen::pmin(a.packet, b.packet)); }
  QUELL_INLINE friend Pack max(Pack a, Pack b) noexcept { return of(eigen::pmax(a.packet, b.packet)); }
  QUELL_INLINE friend Pack abs(Pack a) noexcept { return of(eigen::pabs(a.packet)); }
  QUELL_INLINE friend Pack sqrt(Pack a) noexcept { return of(eigen::psqrt(a.packet)); }
  QUELL_INLINE friend Pack multiply_add(Pack a, Pack b, Pack c) noexcept {
    return of(eigen::pmadd(a.packet, b.packet, c.packet));
  }

  // A comparison gives a mask, which is good for `&` and `select` alone.
  QUELL_INLINE friend Pack operator<(Pack a, Pack b) noexcept { return of(eigen::pcmp_lt(a.packet, b.packet)); }
  QUELL_INLINE friend Pack operator&(Pack a, Pack b) noexcept { return of(eigen::pand(a.packet, b.packet)); }
  QUELL_INLINE friend Pack select(Pack mask, Pack yes, Pack no) noexcept {
    return of(eigen::pselect(mask.packet, yes.packet, no.packet));
  }
};

/// c0 + c1 x + c2 x^2 + ...
template <class T, class... Higher>
QUELL_INLINE Pack<T> polynomial(Pack<T> x, double c0, Higher... higher) noexcept {
  if constexpr (sizeof...(higher) == 0) {
    return c0;
  } else {
    return multiply_add(polynomial(x, higher...), x, c0);
  }
}

namespace detail {

/// Maps the bits of each lane, as unsigned integers. Eigen 3.4 has no packets of those, but compilers do.
template <class T, class Function>
QUELL_INLINE Pack<T> with_bits(Pack<T> x, Function function) noexcept {
  using Lane = std::conditional_t<sizeof(T) == 4, std::uint32_t, std::uint64_t>;
#if defined(__GNUC__)
  using Bits [[gnu::vector_size(sizeof x)]] = Lane;
  return std::bit_cast<Pack<T>>(function(std::bit_cast<Bits>(x)));
#else
  auto bits = std::bit_cast<std::array<Lane, Pack<T>::lanes>>(x);
  for (Lane& lane : bits) lane = function(lane);
  return std::bit_cast<Pack<T>>(bits);
#endif
}

template <class T>
inline constexpr bool is_float_register = std::same_as<T, float> && (Pack<T>::lanes > 1);

}  // namespace detail

// A packet type loses its may_alias attribute as a template argument, which is harmless here.
#if defined(__GNUC__)
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wignored-attributes"
#endif

/// log2 of a positive normal number. The absolute error is under 2e-5 in float and 1e-13 in double.
template <class T>
QUELL_INLINE Pack<T> log2(Pack<T> x) noexcept {
  using Packet = typename Pack<T>::Packet;
  if constexpr (detail::is_float_register<T>) {
    using Integers = typename eigen::unpacket_traits<Packet>::integer_packet;
    const auto biased = eigen::plogical_shift_right<23>(eigen::preinterpret<Integers>(x.packet));
    const auto exponent = Pack<T>::of(eigen::pcast<Integers, Packet>(biased)) - 127;
    const auto fraction_bits = eigen::pand(x.packet, eigen::pset1frombits<Packet>(0x007f'ffffU));
    const auto m = Pack<T>::of(eigen::por(fraction_bits, Pack<T>(1).packet)) - 1;
    return multiply_add(polynomial(m, 1.441965613, -0.7096627872, 0.4175956783, -0.1962695093, 0.04638530716), m,
                        exponent);
  } else if constexpr (std::same_as<T, double>) {
    // The exponent's 11 bits become the leading bits of the fraction of 2048, where they count in ones.
    const auto exponent =
        detail::with_bits(x, [](auto bits) { return bits >> 52 << 41 | 0x40a0'0000'0000'0000U; }) - 3070.5;
    const auto m =
        detail::with_bits(x, [](auto bits) { return (bits & 0x000f'ffff'ffff'ffffU) | 0x3ff0'0000'0000'0000U; });
    const auto s = (m - std::numbers::sqrt2) / (m + std::numbers::sqrt2);
    return multiply_add(polynomial(s * s, 2.8853900817778495, 0.9617966941136604, 0.5770779425106762,
                                   0.4122092250910418, 0.31990713051143765, 0.28287665699796494),
                        s, exponent);
  } else {
    return Pack<T>::of(eigen::plog(x.packet)) * std::numbers::log2e;
  }
}

/// 2^x, held within 2^+-120 so that it is never subnormal or infinite. The relative error is under 1e-5 in float and
/// 1e-13 in double.
template <class T>
QUELL_INLINE Pack<T> exp2(Pack<T> x) noexcept {
  using Packet = typename Pack<T>::Packet;
  x = min(max(x, -120), 120);
  if constexpr (detail::is_float_register<T>) {
    using Integers = typename eigen::unpacket_traits<Packet>::integer_packet;
    const Pack<T> biased = x + 127;  // positive, so truncation is the floor, with or without -ffast-math
    const auto whole = eigen::pcast<Packet, Integers>(biased.packet);
    const auto fraction = biased - Pack<T>::of(eigen::pcast<Integers, Packet>(whole));
    const auto power = Pack<T>::of(eigen::preinterpret<Packet>(eigen::plogical_shift_left<23>(whole)));
    return power * polynomial(fraction, 1, 0.6930448448, 0.2412802053, 0.0522424735, 0.01342668459);
  } else if constexpr (std::same_as<T, double>) {
    const auto whole = detail::with_bits(x + 3071.5, [](auto bits) { return bits >> 41 << 41; });  // see log2
    const auto power = detail::with_bits(whole, [](auto bits) { return bits << 11; });
    return power * polynomial(x - (whole - 3071), 1.000000000000014, 0.6931471805599526, 0.24022650695631514,
                              0.05550410866428854, 0.009618129195951041, 0.001333355825801874, 0.00015403432339553542,
                              1.5252640059770786e-05, 1.3259945262689143e-06, 1.0212097549811005e-07);
  } else {
    return Pack<T>::of(eigen::pexp((x * std::numbers::ln2).packet));
  }
}

#if defined(__GNUC__)
#pragma GCC diagnostic pop
#endif

}  // namespace quell::inline QUELL_ISA
