// What instrumented code and the checker share. Each byte of memory has a byte of state; code reads it inline and
// calls the checker only where the state asks for that.
#pragma once

#include <cstddef>
#include <cstdint>

namespace ferry::shadow {

// Host memory that no device knows has state zero.
inline constexpr std::uint8_t onDevice = 1, storeAlert = 2, loadAlert = 4;

// The state of address A is __ferry_shadow[(A >> chunkBits) % chunkCount][A % chunkBytes], or zero without a chunk.
// Past its end a chunk has `mostInlineBytes` of states with every alert.
inline constexpr unsigned chunkBits = 26;
inline constexpr std::uintptr_t chunkBytes = std::uintptr_t{1} << chunkBits, chunkCount = 1 << (47 - chunkBits);
inline constexpr std::size_t mostInlineBytes = 32;

// The kind of an access. Without `byKernel` or `byHost`, the checker finds out whose it is.
inline constexpr std::uint32_t isStore = 1, byKernel = 2, byHost = 4;

// An access needs nothing from the checker if `state & mask == quiet` for each of its bytes.
struct Test {
  std::uint8_t mask, quiet;
};

constexpr Test testFor(std::uint32_t kind) {
  const std::uint8_t alert = kind & isStore ? storeAlert : loadAlert;
  return kind & byKernel ? Test{static_cast<std::uint8_t>(alert | onDevice), onDevice} : Test{alert, 0};
}

constexpr std::uint64_t repeated(std::uint8_t state, std::size_t bytes) {
  return (0x0101010101010101 >> (64 - 8 * bytes)) * state;
}

} // namespace ferry::shadow

#pragma GCC visibility push(default)
extern "C" {

extern std::uint8_t *__ferry_shadow[ferry::shadow::chunkCount];
extern int __ferry_running_kernels;

// Called once by each instrumented binary.
void __ferry_check_instrumented();

// `code` is a return address that stands for the access, or null for that of this call.
void __ferry_check_access(const void *address, std::size_t bytes, std::uint32_t kind, const void *code);

// For all rounds of one access in a loop. The first only looks; the second also notes stores that can be no mistake.
// True if the rounds need no calls of their own.
bool __ferry_check_quiet(const void *first, std::size_t bytes, std::uint32_t kind, std::ptrdiff_t stride,
                         std::size_t rounds);
bool __ferry_check_stores(const void *first, std::size_t bytes, std::uint32_t kind, std::ptrdiff_t stride,
                          std::size_t rounds);

// The host's variables in this part of the calling thread's stack are gone. A null `begin` means all below `end`.
void __ferry_check_scope_end(const void *begin, const void *end, const void *code);
}
#pragma GCC visibility pop
