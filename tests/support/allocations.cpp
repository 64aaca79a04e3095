// With glibc or a sanitizer this counts below operator new, since Eigen and libc call malloc directly.

#include "support/allocations.hpp"

#include <cerrno>
#include <cstdint>
#include <cstdlib>
#include <new>

namespace {

quell::test::Allocations counted{};

void count_allocation(std::size_t bytes) {
  ++counted.calls;
  counted.bytes += bytes;
}

}  // namespace

quell::test::Allocations quell::test::allocations_so_far() { return counted; }

#if defined(__has_feature)
#if __has_feature(address_sanitizer)
#define QUELL_SANITIZER_OWNS_MALLOC
#endif
#endif

// NOLINTBEGIN(bugprone-reserved-identifier, readability-identifier-naming,
// readability-inconsistent-declaration-parameter-name)
extern "C" {
#if defined(__SANITIZE_ADDRESS__) || defined(QUELL_SANITIZER_OWNS_MALLOC)
void __sanitizer_malloc_hook(const volatile void* /*memory*/, std::size_t size) { count_allocation(size); }
#elif defined(__GLIBC__)
void* __libc_malloc(std::size_t);
void* __libc_calloc(std::size_t, std::size_t);
void* __libc_realloc(void*, std::size_t);
void* __libc_memalign(std::size_t, std::size_t);

void* malloc(std::size_t size) noexcept {
  count_allocation(size);
  return __libc_malloc(size);
}
void* calloc(std::size_t count, std::size_t size) noexcept {
  count_allocation(count * size);
  return __libc_calloc(count, size);
}
void* realloc(void* memory, std::size_t size) noexcept {
  count_allocation(size);
  return __libc_realloc(memory, size);
}
void* aligned_alloc(std::size_t alignment, std::size_t size) noexcept {
  count_allocation(size);
  return __libc_memalign(alignment, size);
}
int posix_memalign(void** memory, std::size_t alignment, std::size_t size) noexcept {
  *memory = aligned_alloc(alignment, size);
  return *memory != nullptr ? 0 : ENOMEM;
}
#else
#define QUELL_COUNT_IN_OPERATOR_NEW
#endif
}
// NOLINTEND(bugprone-reserved-identifier, readability-identifier-naming,
// readability-inconsistent-declaration-parameter-name)

#if defined(QUELL_COUNT_IN_OPERATOR_NEW)
// Not every C library has aligned_alloc, so each block is cut from a larger one, whose address lies just before it.
void* operator new(std::size_t size, std::align_val_t alignment) {
  count_allocation(size);
  const auto step = static_cast<std::size_t>(alignment);
  auto* const whole = static_cast<char*>(std::malloc(size + step + sizeof(void*)));
  if (whole == nullptr) throw std::bad_alloc();
  char* const block = whole + sizeof(void*) + step - reinterpret_cast<std::uintptr_t>(whole + sizeof(void*)) % step;
  reinterpret_cast<void**>(block)[-1] = whole;
  return block;
}
void operator delete(void* block, std::align_val_t /*alignment*/) noexcept {
  if (block != nullptr) std::free(static_cast<void**>(block)[-1]);
}
void* operator new(std::size_t size) {
  count_allocation(size);
  void* const block = std::malloc(size + 1);
  if (block == nullptr) throw std::bad_alloc();
  return block;
}
void operator delete(void* block) noexcept { std::free(block); }
void operator delete(void* block, std::size_t /*size*/) noexcept { std::free(block); }
#endif
