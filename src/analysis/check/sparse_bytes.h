#pragma once

#include "hooks/shadow.h"

#include <ferry/address.h>

#include <atomic>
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
    return forEachPiece(range, [&](HostRange piece) {
      const std::uint8_t *bytes = find(piece.begin);
      return bytes ? all({bytes, piece.size()}, test) : test.quiet == 0;
    });
  }
  void fill(HostRange range, std::uint8_t value) const;
  void copyFrom(HostRange range, const void *source) const;

private:
  static bool all(std::span<const std::uint8_t> bytes, shadow::Test test);
  std::atomic_ref<std::uint8_t *> slotOf(HostAddress address) const {
    return std::atomic_ref(chunks_[(address.bits() >> shadow::chunkBits) % shadow::chunkCount]);
  }
  std::uint8_t &addChunk(HostAddress address) const;

  Chunks &chunks_;
};

} // namespace ferry::check
