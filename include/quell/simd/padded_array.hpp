#pragma once

#include <algorithm>
#include <new>
#include <utility>

#include "quell/simd/bins.hpp"

namespace quell::inline QUELL_ISA {

constexpr Index padded_size(Index size) noexcept { return (size + max_lanes - 1) / max_lanes * max_lanes; }

/// Bins that own their values, aligned and padded alike for every instruction set.
template <class T>
class PaddedArray : public Bins<T> {
 public:
  explicit PaddedArray(Index size, T value = 0) : Bins<T>(assume_padded, allocate(size), size) { fill(value); }
  PaddedArray(const PaddedArray& other) : Bins<T>(assume_padded, allocate(other.size()), other.size()) {
    std::copy_n(other.data(), padded_size(other.size()), this->data());
  }
  PaddedArray(PaddedArray&& other) noexcept : Bins<T>(assume_padded, other.data(), other.size()) {
    other.view(nullptr, 0);
  }
  PaddedArray& operator=(PaddedArray other) noexcept {
    T* const data = this->data();
    const Index size = this->size();
    this->view(other.data(), other.size());
    other.view(data, size);
    return *this;
  }
  ~PaddedArray() { ::operator delete(this->data(), alignment); }

  /// Sets the pad lanes too.
  void fill(T value) noexcept {
    Bins<T> all(assume_padded, this->data(), padded_size(this->size()));
    quell::fill(all, value);
  }

 private:
  static constexpr std::align_val_t alignment{64};

  static T* allocate(Index size) {
    return static_cast<T*>(::operator new(static_cast<std::size_t>(padded_size(size)) * sizeof(T), alignment));
  }
};

}  // namespace quell::inline QUELL_ISA
