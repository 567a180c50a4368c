// Linked into each binary that is instrumented by a compiler's own hooks: GCC's for ThreadSanitizer, or Clang's for
// coverage. The names stay hidden there, so they are cheap to call and never meet those of a real sanitizer.
#include "hooks/check_range.h"

#include <cstring>

namespace ferry::shadow {
namespace {

template <std::size_t Bytes, std::uint32_t Kind>
[[gnu::always_inline]] inline void check(const volatile void *address) {
  const auto bits = reinterpret_cast<std::uintptr_t>(address);
  const std::uint8_t *chunk = __ferry_shadow[(bits >> chunkBits) % chunkCount];
  constexpr std::size_t wordBytes = Bytes < 8 ? Bytes : 8;
  std::uint64_t low = 0, high = 0;
  if (chunk) [[likely]] {
    std::memcpy(&low, chunk + bits % chunkBytes, wordBytes);
    std::memcpy(&high, chunk + bits % chunkBytes + (Bytes - wordBytes), wordBytes);
  }
  const auto passes = [&](Test test) {
    const std::uint64_t quiet = repeated(test.quiet, wordBytes);
    return (((low ^ quiet) | (high ^ quiet)) & repeated(test.mask, wordBytes)) == 0;
  };
  if (passes(testFor(Kind | byKernel))) [[likely]]
    return;
  if (passes(testFor(Kind | byHost)) && __ferry_running_kernels == 0) [[likely]]
    return;
  __ferry_check_access(reinterpret_cast<const void *>(bits), Bytes, Kind, __builtin_return_address(0));
}

// The flags keep frame pointers, so the caller's frame ends two words above the one that this frame has saved.
[[gnu::always_inline]] inline void leaveFunction() {
  const auto *callersFrame = *static_cast<void ***>(__builtin_frame_address(0));
  __ferry_check_scope_end(nullptr, static_cast<const void *>(callersFrame + 2), __builtin_return_address(0));
}

[[gnu::constructor]] void announce() { __ferry_check_instrumented(); }

} // namespace

// NOLINTBEGIN(bugprone-macro-parentheses)
#define FERRY_ACCESS_HOOKS(bytes)                                                                                      \
  void __sanitizer_cov_load##bytes(void *address) { check<bytes, 0>(address); }                                        \
  void __sanitizer_cov_store##bytes(void *address) { check<bytes, isStore>(address); }                                 \
  void __tsan_read##bytes(void *address) { check<bytes, 0>(address); }                                                 \
  void __tsan_write##bytes(void *address) { check<bytes, isStore>(address); }

// GCC replaces an atomic operation with its hook.
#define FERRY_ATOMIC_UPDATE(bits, name, builtin)                                                                       \
  std::uint##bits##_t __tsan_atomic##bits##_##name(volatile std::uint##bits##_t *address, std::uint##bits##_t value) { \
    check<bits / 8, 0>(address);                                                                                       \
    check<bits / 8, isStore>(address);                                                                                 \
    return builtin(address, value, __ATOMIC_SEQ_CST);                                                                  \
  }
#define FERRY_ATOMIC_COMPARE(bits, name)                                                                               \
  bool __tsan_atomic##bits##_##name(volatile std::uint##bits##_t *address, std::uint##bits##_t *expected,              \
                                    std::uint##bits##_t value) {                                                       \
    check<bits / 8, 0>(address);                                                                                       \
    check<bits / 8, isStore>(address);                                                                                 \
    return __atomic_compare_exchange_n(address, expected, value, false, __ATOMIC_SEQ_CST, __ATOMIC_SEQ_CST);           \
  }
#define FERRY_ATOMIC_HOOKS(bits)                                                                                       \
  std::uint##bits##_t __tsan_atomic##bits##_load(const volatile std::uint##bits##_t *address) {                        \
    check<bits / 8, 0>(address);                                                                                       \
    return __atomic_load_n(address, __ATOMIC_SEQ_CST);                                                                 \
  }                                                                                                                    \
  void __tsan_atomic##bits##_store(volatile std::uint##bits##_t *address, std::uint##bits##_t value) {                 \
    check<bits / 8, isStore>(address);                                                                                 \
    __atomic_store_n(address, value, __ATOMIC_SEQ_CST);                                                                \
  }                                                                                                                    \
  FERRY_ATOMIC_UPDATE(bits, exchange, __atomic_exchange_n)                                                             \
  FERRY_ATOMIC_UPDATE(bits, fetch_add, __atomic_fetch_add)                                                             \
  FERRY_ATOMIC_UPDATE(bits, fetch_sub, __atomic_fetch_sub)                                                             \
  FERRY_ATOMIC_UPDATE(bits, fetch_and, __atomic_fetch_and)                                                             \
  FERRY_ATOMIC_UPDATE(bits, fetch_or, __atomic_fetch_or)                                                               \
  FERRY_ATOMIC_UPDATE(bits, fetch_xor, __atomic_fetch_xor)                                                             \
  FERRY_ATOMIC_UPDATE(bits, fetch_nand, __atomic_fetch_nand)                                                           \
  FERRY_ATOMIC_COMPARE(bits, compare_exchange_strong)                                                                  \
  FERRY_ATOMIC_COMPARE(bits, compare_exchange_weak)
// NOLINTEND(bugprone-macro-parentheses)

extern "C" {

// For the tests that GCC's pass puts inline. Naming the table itself would copy all of it into the executable.
extern std::uint8_t **const __ferry_shadow_table;
std::uint8_t **const __ferry_shadow_table = __ferry_shadow;

FERRY_ACCESS_HOOKS(1)
FERRY_ACCESS_HOOKS(2)
FERRY_ACCESS_HOOKS(4)
FERRY_ACCESS_HOOKS(8)
FERRY_ACCESS_HOOKS(16)
FERRY_ATOMIC_HOOKS(8)
FERRY_ATOMIC_HOOKS(16)
FERRY_ATOMIC_HOOKS(32)
FERRY_ATOMIC_HOOKS(64)

void __tsan_atomic_thread_fence() { __atomic_thread_fence(__ATOMIC_SEQ_CST); }
void __tsan_atomic_signal_fence() {}
void __tsan_read_range(void *address, std::size_t bytes) { checkRange(address, bytes, 0); }
void __tsan_write_range(void *address, std::size_t bytes) { checkRange(address, bytes, isStore); }
void __tsan_vptr_update(void *address) { check<sizeof(void *), isStore>(address); }
void __tsan_init() {}
void __tsan_func_entry() {}
void __tsan_func_exit() { leaveFunction(); }
void __cyg_profile_func_enter() {}
void __cyg_profile_func_exit() { leaveFunction(); }
}

} // namespace ferry::shadow
