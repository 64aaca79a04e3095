#pragma once

#include <atomic>

#include "quell/simd/instruction_set.hpp"

namespace quell::inline QUELL_ISA::detail {

/// A number that one thread sets and another reads, without a lock. Unlike std::atomic it can be copied, as a stage
/// must.
class SharedValue {
 public:
  explicit SharedValue(float value = 0) noexcept : value_(value) {}
  SharedValue(const SharedValue& other) noexcept : value_(other.get()) {}
  // NOLINTNEXTLINE(bugprone-unhandled-self-assignment): storing its own value changes nothing.
  SharedValue& operator=(const SharedValue& other) noexcept {
    set(other.get());
    return *this;
  }
  ~SharedValue() = default;

  void set(float value) noexcept { value_.store(value, std::memory_order_relaxed); }
  float get() const noexcept { return value_.load(std::memory_order_relaxed); }

 private:
  static_assert(std::atomic<float>::is_always_lock_free);
  std::atomic<float> value_;
};

}  // namespace quell::inline QUELL_ISA::detail
