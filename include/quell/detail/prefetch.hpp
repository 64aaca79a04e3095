#pragma once

// When hundreds of streams take turns, each finds its state gone from the cache. Short arrays then arrive one after
// another, each as late as memory is slow, unless they are all asked for at the start.

#include <cstddef>

#include "quell/simd/pack.hpp"

namespace quell::detail {

inline constexpr std::size_t cache_line = 64;

/// Reads one value in each cache line. A mere hint is dropped when this many are pending.
template <class... Arrays>
QUELL_INLINE void prefetch(const Arrays&... arrays) noexcept {
  const auto read = []<class T>(const T* values, auto size) {
    const volatile T* const first = values;
    for (std::size_t i = 0; i < static_cast<std::size_t>(size); i += cache_line / sizeof(T)) {
      [[maybe_unused]] const T value = first[i];
    }
  };
  (read(arrays.data(), arrays.size()), ...);
}

/// The hint, for an object that must not be read since another thread may write part of it.
template <class Object>
QUELL_INLINE void prefetch_object([[maybe_unused]] const Object& object) noexcept {
#if defined(__GNUC__)
  for (std::size_t at = 0; at < sizeof object; at += cache_line)
    __builtin_prefetch(reinterpret_cast<const char*>(&object) + at);
#endif
}

}  // namespace quell::detail
