#pragma once

#include "mapping/entry.h"

#include <absl/container/btree_map.h>

#include <array>
#include <memory_resource>
#include <vector>

namespace ferry {

// Entries in the order of their addresses. Their ranges are not empty and do not overlap.
//
// A large table's time goes to cache misses, one after the other. So the entries lie in wide leaves that are fetched
// whole, which keeps the B-tree above them small enough for the cache.
class EntryTree {
public:
  // Leaves come from the arena, and never go back to it.
  explicit EntryTree(std::pmr::memory_resource &arena) : arena_(&arena) {}
  EntryTree(const EntryTree &) = delete;

  // The lowest entry that overlaps the range.
  [[gnu::noinline]] Entry *findFirst(HostRange range);

  // The highest entry that ends at or before an address, and the one after that. Either may be null.
  struct Neighbours {
    Entry *below, *above;
  };
  Neighbours neighboursOf(HostAddress address);

  [[gnu::noinline]] void insert(HostRange range, Entry &entry);
  [[gnu::noinline]] void erase(const Entry &entry) noexcept;

  std::size_t size() const { return size_; }
  // No entry lies outside it.
  HostRange extent() const { return extent_; }
  std::vector<Entry *> all() const;
  // An empty tree holds nothing of the arena's afterwards.
  void forgetSpareLeaves() noexcept { spare_ = nullptr; }

private:
  static constexpr std::size_t leafSlots = 64, mostBytesNoted = 0xffff;

  struct Slot {
    HostAddress end{UINTPTR_MAX}; // an unused slot keeps this
    // With the size at hand, a search that finds nothing reads no entry.
    std::uintptr_t entryBits : 48 = 0, leastBytes : 16 = 0;

    Entry *entry() const { return reinterpret_cast<Entry *>(entryBits); }
  };
  // It is for the entries whose last byte is in `span`. Only a sole leaf can be empty.
  struct Leaf {
    HostRange span;
    Leaf *previous = nullptr, *next = nullptr;
    std::size_t count = 0;
    std::array<Slot, leafSlots> slots;

    Slot *begin() { return slots.data(); }
    Slot *end() { return slots.data() + count; }
  };

  // The first slot of the address's leaf that ends after it. That leaf becomes the current one.
  Slot *seek(HostAddress address);
  [[gnu::noinline]] void split(std::size_t position);
  [[gnu::noinline]] void mergeIfSparse(Leaf &leaf) noexcept;

  std::pmr::polymorphic_allocator<Leaf> arena_;
  Leaf lowest_{.span = {HostAddress(), HostAddress(UINTPTR_MAX)}};
  // By the start of their spans, which cover all addresses.
  absl::btree_map<std::uintptr_t, Leaf *, std::greater<std::uintptr_t>> leaves_{{0, &lowest_}};
  Leaf *current_ = &lowest_;
  Leaf *spare_ = nullptr; // linked through `next`
  std::size_t size_ = 0;
  HostRange extent_;
};

} // namespace ferry
