#pragma once

#include <ferry/address.h>

#include <sys/mman.h>

#include <memory_resource>

namespace ferry {

inline constexpr std::size_t hugePage = 2 << 20;

constexpr std::uintptr_t roundToHugePage(std::uintptr_t value) { return (value + hugePage - 1) & -hugePage; }

// For memory that will be written whole. A huge page takes one fault where small ones take 512, and one TLB entry.
inline void preferHugePages(HostRange range) {
  const std::uintptr_t begin = roundToHugePage(range.begin.bits()), end = range.end.bits() & -hugePage;
  if (begin < end) madvise(HostAddress(begin).pointer(), end - begin, MADV_HUGEPAGE);
}

// The heap, with huge pages for blocks so large that a half-used one does not matter.
class HugePageHeap final : public std::pmr::memory_resource {
  void *do_allocate(std::size_t bytes, std::size_t alignment) override {
    void *block = std::pmr::new_delete_resource()->allocate(bytes, alignment);
    if (bytes >= 12 * hugePage) preferHugePages(HostRange::of(HostAddress(block), bytes));
    return block;
  }
  void do_deallocate(void *block, std::size_t bytes, std::size_t alignment) override {
    std::pmr::new_delete_resource()->deallocate(block, bytes, alignment);
  }
  bool do_is_equal(const memory_resource &other) const noexcept override { return this == &other; }
};

} // namespace ferry
