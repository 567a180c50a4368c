#pragma once

#include "hooks/shadow.h"

#include <ferry/address.h>

#include <atomic>
#include <cstring>
#include <span>

namespace ferry::check {

// A byte for each address, zero until it is written. Memory is taken a page at a time, and needs no lock.
class SparseBytes {
public:
  using Chunks = std::uint8_t * [shadow::chunkCount];

  constexpr explicit SparseBytes(Chunks &chunks) : chunks_(chunks) {}

  // Null where nothing nearby has been written.
  std::uint8_t *find(HostAddress address) const {
    std::uint8_t *chunk = slotOf(address).load(std::memory_order_acquire);
    return chunk ? chunk + address.bits() % shadow::chunkBytes : nullptr;
  }
  std::uint8_t get(HostAddress address) const { return find(address) ? *find(address) : 0; }
  std::uint8_t &operator[](HostAddress address) const {
    std::uint8_t *byte = find(address);
    return byte ? *byte : addChunk(address);
  }

  // Calls `visit` with each part of the range whose bytes lie side by side, until it returns false.
  template <class Visit> static bool forEachPiece(HostRange range, Visit visit) {
    for (HostAddress at = range.begin; at < range.end;) {
      const HostAddress end = std::min(range.end, HostAddress((at.bits() | (shadow::chunkBytes - 1)) + 1));
      if (end < at || !visit(HostRange{at, end})) return false;
      at = end;
    }
    return true;
  }

  bool all(HostRange range, shadow::Test test) const {
    const std::uint8_t *bytes = findNumber(range);
    if (!bytes) return allPieces(range, test);
    std::uint64_t word = 0;
    copyNumber(&word, bytes, range.size());
    return ((word ^ shadow::repeated(test.quiet, sizeof word)) & shadow::repeated(test.mask, range.size())) == 0;
  }
  void fill(HostRange range, std::uint8_t value) const {
    const std::uint64_t word = shadow::repeated(value, sizeof word);
    std::uint8_t *bytes = value != 0 ? findNumber(range) : nullptr;
    bytes ? copyNumber(bytes, &word, range.size()) : fillPieces(range, value);
  }
  void copyFrom(HostRange range, const void *source) const {
    std::uint8_t *bytes = findNumber(range);
    bytes ? copyNumber(bytes, source, range.size()) : copyPieces(range, source);
  }

private:
  // Most ranges are one aligned number of 4 or 8 bytes, for which a loop or a call would be most of the work.
  std::uint8_t *findNumber(HostRange range) const {
    const std::size_t bytes = range.size();
    return (bytes == 4 || bytes == 8) && (range.begin.bits() & (bytes - 1)) == 0 ? find(range.begin) : nullptr;
  }
  static void copyNumber(void *to, const void *from, std::size_t bytes) {
    bytes == 8 ? std::memcpy(to, from, 8) : std::memcpy(to, from, 4);
  }

  [[gnu::noinline]] bool allPieces(HostRange range, shadow::Test test) const;
  [[gnu::noinline]] void fillPieces(HostRange range, std::uint8_t value) const;
  [[gnu::noinline]] void copyPieces(HostRange range, const void *source) const;
  static bool all(std::span<const std::uint8_t> bytes, shadow::Test test);
  std::atomic_ref<std::uint8_t *> slotOf(HostAddress address) const {
    return std::atomic_ref(chunks_[(address.bits() >> shadow::chunkBits) % shadow::chunkCount]);
  }
  std::uint8_t &addChunk(HostAddress address) const;

  Chunks &chunks_;
};

} // namespace ferry::check
