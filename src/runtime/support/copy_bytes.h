#pragma once

#include <unistd.h>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <cstring>

namespace ferry {

inline std::size_t coreCacheBytes() {
  static const std::size_t bytes = std::max(sysconf(_SC_LEVEL2_CACHE_SIZE), 0L);
  return bytes;
}

namespace detail {

// The C library copies more than this, and less than a core's cache, with `rep movsb`.
inline constexpr std::size_t longestVectorCopy = 2048;

[[gnu::noinline]] inline void copyInShortPieces(std::byte *to, const std::byte *from, std::size_t bytes) {
  if (bytes > coreCacheBytes() || (from < to && to < from + bytes)) return (void)std::memmove(to, from, bytes);
  for (std::size_t offset = 0; offset < bytes; offset += longestVectorCopy)
    std::memmove(to + offset, from + offset, std::min(longestVectorCopy, bytes - offset));
}

} // namespace detail

// `memmove` for the program's data. On AMD's Zen 3, `rep movsb` is 15 times slower if the target lies 1 to 31 bytes
// further into its page than the source, which is how a large block from `malloc` lies to device or staging memory.
inline void copyBytes(void *to, const void *from, std::size_t bytes) {
  const std::uintptr_t lead = (reinterpret_cast<std::uintptr_t>(to) - reinterpret_cast<std::uintptr_t>(from)) % 4096;
  if (bytes > detail::longestVectorCopy && lead - 1 < 31) [[unlikely]]
    return detail::copyInShortPieces(static_cast<std::byte *>(to), static_cast<const std::byte *>(from), bytes);
  std::memmove(to, from, bytes);
}

} // namespace ferry
