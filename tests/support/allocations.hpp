// Counts a test program's allocations. Include it in one file of the program only.
#pragma once

#include <atomic>
#include <cstdlib>
#include <new>

namespace grouser {

inline std::atomic<long> allocations = 0;

}  // namespace grouser

// NOLINTBEGIN(misc-definitions-in-headers, readability-identifier-naming)
#ifdef __SANITIZE_ADDRESS__
// The sanitizer owns the allocator, and calls this for every allocation.
extern "C" void __sanitizer_malloc_hook(const volatile void*, std::size_t) {
  ++grouser::allocations;
}
#else
// Not inlined, or the compiler would pair `free` with `new` and warn.
[[gnu::noinline]] void* operator new(std::size_t size) {
  ++grouser::allocations;
  if (void* memory = std::malloc(size)) return memory;
  throw std::bad_alloc();
}
[[gnu::noinline]] void operator delete(void* memory) noexcept { std::free(memory); }
[[gnu::noinline]] void operator delete(void* memory, std::size_t) noexcept { std::free(memory); }
#endif
// NOLINTEND(misc-definitions-in-headers, readability-identifier-naming)
