#pragma once

#include <cstddef>

namespace quell::test {

/// Calls of malloc and its kin so far, by any route, and the bytes that they asked for.
struct Allocations {
  std::size_t calls;
  std::size_t bytes;
};

Allocations allocations_so_far();

template <class Action>
Allocations allocations_in(Action action) {
  const Allocations before = allocations_so_far();
  action();
  const Allocations after = allocations_so_far();
  return {after.calls - before.calls, after.bytes - before.bytes};
}

}  // namespace quell::test
