#pragma once

#include <new>

#include "quell/simd/pack.hpp"

namespace quell::inline QUELL_ISA {

/// Where one pack of bins begins.
template <class T>
struct PackIndex {
  Index first;

  // It is its own iterator.
  QUELL_INLINE PackIndex operator*() const noexcept { return *this; }
  QUELL_INLINE void operator++() noexcept { first += Pack<T>::lanes; }
  QUELL_INLINE bool operator!=(Index end) const noexcept { return first < end; }
};

/// The caller's promise that an array has room up to the end of its last pack, which a std::vector has not.
inline constexpr struct AssumePadded {
  explicit AssumePadded() = default;
} assume_padded{};

/// A per-bin array. It is an Eigen::Map, so any array expression works on it and no assignment can resize it.
///
/// It can also be indexed a register at a time, which is how quell's own stages are written:
///
///     for (const auto k : packs(frame.gain)) frame.gain[k] = frame.prior_snr[k] / (1 + frame.prior_snr[k]);
///
/// The last pack reaches past `size()` into padding, which Eigen's expressions and reductions never see.
template <class T>
class Bins : public Eigen::Map<Eigen::Array<T, Eigen::Dynamic, 1>> {
  using Map = Eigen::Map<Eigen::Array<T, Eigen::Dynamic, 1>>;

  /// The value that a pack had, and the place to assign a new one.
  struct Slot : Pack<T> {
    T* place;

    QUELL_INLINE explicit Slot(T* at) noexcept : Pack<T>(Pack<T>::load(at)), place(at) {}
    Slot(const Slot&) = default;
    // NOLINTBEGIN(misc-unconventional-assign-operator, bugprone-unhandled-self-assignment)
    QUELL_INLINE Pack<T> operator=(Pack<T> value) && noexcept {
      value.store(place);
      return value;
    }
    QUELL_INLINE Pack<T> operator=(const Slot& other) && noexcept { return std::move(*this) = Pack<T>(other); }
    // NOLINTEND(misc-unconventional-assign-operator, bugprone-unhandled-self-assignment)
  };

 public:
  /// A view of values that are followed by padding. For an array of your own, make a PaddedArray.
  Bins(AssumePadded /*promise*/, T* data, Index size) noexcept : Map(data, size) {}
  using Map::operator=;
  using Map::operator[];

  QUELL_INLINE Pack<T> operator[](PackIndex<T> k) const noexcept { return Pack<T>::load(this->data() + k.first); }
  QUELL_INLINE Slot operator[](PackIndex<T> k) noexcept { return Slot(this->data() + k.first); }

 protected:
  // Eigen's documented way to point a Map elsewhere.
  void view(T* data, Index size) noexcept { new (this) Bins(assume_padded, data, size); }
};

/// The packs that cover the first `count` bins.
template <class T>
struct Packs {
  Index count;

  PackIndex<T> begin() const noexcept { return {0}; }
  Index end() const noexcept { return count; }
};

template <class T>
Packs<T> packs(const Bins<T>& bins) noexcept {
  return {bins.size()};
}

template <class T>
void fill(Bins<T>& bins, std::type_identity_t<T> value) noexcept {
  Bins<T> local = bins;  // a store might change `bins` itself, as far as the compiler knows
  for (const auto k : packs(local)) local[k] = value;
}

template <class T>
void copy(const Bins<T>& from, Bins<T>& to) noexcept {
  for (const auto k : packs(to)) to[k] = from[k];
}

}  // namespace quell::inline QUELL_ISA
