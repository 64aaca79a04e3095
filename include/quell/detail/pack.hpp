#pragma once

// The only header that reaches into Eigen::internal. Eigen chooses the instruction set; this file puts operators on its
// packets, and adds the three things that it lacks: a cheap log2, a cheap exp2 and shuffles.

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
#include <concepts>
#include <cstddef>
#include <numbers>
#include <type_traits>
#include <utility>

// At -O2 compilers inline little, and one call left in a loop costs more than its arithmetic.
#if defined(__GNUC__) && defined(__OPTIMIZE__)
#define QUELL_INLINE [[gnu::always_inline]] inline
#define QUELL_FLATTEN [[gnu::flatten]]
#else
#define QUELL_INLINE inline
#define QUELL_FLATTEN
#endif

namespace quell {

using Index = Eigen::Index;

namespace detail {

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
  requires std::is_arithmetic_v<Number> QUELL_INLINE Pack(Number value)
  noexcept : packet(eigen::pset1<Packet>(static_cast<T>(value))) {}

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

// A packet type loses its may_alias attribute as a template argument, which is harmless here.
#if defined(__GNUC__)
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wignored-attributes"
#endif

template <class T>
inline constexpr bool is_float_register = std::same_as<T, float> && (Pack<T>::lanes > 1);

/// log2 of a positive normal number. In float the absolute error is under 2e-5, at a third of the cost of Eigen's.
template <class T>
QUELL_INLINE Pack<T> log2(Pack<T> x) noexcept {
  using Packet = typename Pack<T>::Packet;
  if constexpr (is_float_register<T>) {
    using Integers = typename eigen::unpacket_traits<Packet>::integer_packet;
    const auto biased = eigen::plogical_shift_right<23>(eigen::preinterpret<Integers>(x.packet));
    const auto exponent = Pack<T>::of(eigen::pcast<Integers, Packet>(biased)) - 127;
    const auto fraction_bits = eigen::pand(x.packet, eigen::pset1frombits<Packet>(0x007f'ffffU));
    const auto m = Pack<T>::of(eigen::por(fraction_bits, Pack<T>(1).packet)) - 1;
    return multiply_add(polynomial(m, 1.441965613, -0.7096627872, 0.4175956783, -0.1962695093, 0.04638530716), m,
                        exponent);
  } else {
    return Pack<T>::of(eigen::plog(x.packet)) * std::numbers::log2e;
  }
}

/// 2^x, held within 2^+-120 so that it is never subnormal or infinite. In float the relative error is under 1e-5.
template <class T>
QUELL_INLINE Pack<T> exp2(Pack<T> x) noexcept {
  using Packet = typename Pack<T>::Packet;
  x = min(max(x, -120), 120);
  if constexpr (is_float_register<T>) {
    using Integers = typename eigen::unpacket_traits<Packet>::integer_packet;
    const Pack<T> biased = x + 127;  // positive, so truncation is the floor, with or without -ffast-math
    const auto whole = eigen::pcast<Packet, Integers>(biased.packet);
    const auto fraction = biased - Pack<T>::of(eigen::pcast<Integers, Packet>(whole));
    const auto power = Pack<T>::of(eigen::preinterpret<Packet>(eigen::plogical_shift_left<23>(whole)));
    return power * polynomial(fraction, 1, 0.6930448448, 0.2412802053, 0.0522424735, 0.01342668459);
  } else {
    return Pack<T>::of(eigen::pexp((x * std::numbers::ln2).packet));
  }
}

#if defined(__GNUC__)
#pragma GCC diagnostic pop
#endif

/// Lane i of the result is lane `pick(i)` of a followed by b. Eigen has no such shuffle, but compilers do.
template <auto pick, class T>
QUELL_INLINE Pack<T> shuffle(Pack<T> a, Pack<T> b) noexcept {
  constexpr auto lanes = static_cast<std::size_t>(Pack<T>::lanes);
#if defined(__clang__) || (defined(__GNUC__) && __GNUC__ >= 12)
  if constexpr (lanes > 1) {
    return [&]<std::size_t... i>(std::index_sequence<i...>) {
      return Pack<T>::of(__builtin_shufflevector(a.packet, b.packet, pick(static_cast<Index>(i))...));
    }
    (std::make_index_sequence<lanes>{});
  }
#endif
  std::array<T, 2 * lanes> both{};
  std::array<T, lanes> picked{};
  a.store(both.data());
  b.store(both.data() + lanes);
  for (std::size_t i = 0; i < lanes; ++i) picked[i] = both[static_cast<std::size_t>(pick(static_cast<Index>(i)))];
  return Pack<T>::load(picked.data());
}

/// Takes `run` lanes from a, then `run` from b, and so on, until both packs are used up.
template <Index run, class T>
QUELL_INLINE std::array<Pack<T>, 2> interleave(Pack<T> a, Pack<T> b) noexcept {
  if constexpr (run >= Pack<T>::lanes) {
    return {a, b};
  } else {
    constexpr auto low = [](Index i) { return i / (2 * run) * run + i % run + i / run % 2 * Pack<T>::lanes; };
    constexpr auto high = [](Index i) { return decltype(low){}(i + Pack<T>::lanes); };
    return {shuffle<low>(a, b), shuffle<high>(a, b)};
  }
}

/// Undoes `interleave<1>`: the even lanes of a and b, then the odd ones.
template <class T>
QUELL_INLINE std::array<Pack<T>, 2> deinterleave(Pack<T> a, Pack<T> b) noexcept {
  return {shuffle<[](Index i) { return 2 * i; }>(a, b), shuffle<[](Index i) { return 2 * i + 1; }>(a, b)};
}

}  // namespace detail
}  // namespace quell
