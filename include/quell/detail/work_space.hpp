#pragma once

#include <array>

#include "quell/simd/padded_array.hpp"

// For a function that borrows much. Inlined, its array would add to its caller's stack for all of the caller's run.
#if defined(__GNUC__)
#define QUELL_OWN_STACK [[gnu::noinline]]
#elif defined(_MSC_VER)
#define QUELL_OWN_STACK __declspec(noinline)
#else
#define QUELL_OWN_STACK
#endif

namespace quell::inline QUELL_ISA::detail {

/// Room for an array that does not outlive a call. Up to `most_on_stack` values it is on the stack, where all the
/// streams of a thread share it and it stays in the cache. The default holds the default method's bins up to 48 kHz.
template <class T, Index most_on_stack = 352>
class WorkSpace {
  static_assert(most_on_stack == padded_size(most_on_stack));

 public:
  /// Its values, and those of its pad lanes, are undefined until they are written.
  class Borrowed : public Bins<T> {
   public:
    explicit Borrowed(WorkSpace& space) noexcept : Bins<T>(assume_padded, space.large_.data(), space.size_) {
      if (space.size_ <= most_on_stack) this->view(small_.data(), space.size_);
    }
    Borrowed(const Borrowed&) = delete;

   private:
    alignas(64) std::array<T, most_on_stack> small_;
  };

  explicit WorkSpace(Index size) : size_(size), large_(size > most_on_stack ? size : 0) {}

  Borrowed borrow() noexcept { return Borrowed(*this); }

 private:
  Index size_;
  PaddedArray<T> large_;
};

/// For the padded samples or spectrum of a frame: on the stack up to 32 ms at 48 kHz.
template <class T>
using FrameWorkSpace = WorkSpace<T, 1536 + 2 * max_lanes>;

}  // namespace quell::inline QUELL_ISA::detail
