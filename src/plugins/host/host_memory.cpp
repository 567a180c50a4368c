#include "host/host_memory.h"

#include "support/huge_pages.h"

#include <cstdlib>
#include <limits>

namespace ferry::host {
namespace {

DeviceAddress mapAligned(std::size_t bytes) {
  if (bytes > std::numeric_limits<std::size_t>::max() / 2) return {};
  const std::size_t length = roundToHugePage(bytes);
  void *mapping = mmap(nullptr, length + hugePage, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (mapping == MAP_FAILED) return {};

  const auto whole = DeviceRange::of(DeviceAddress(mapping), length + hugePage);
  const auto kept = DeviceRange::of(DeviceAddress(roundToHugePage(whole.begin.bits())), length);
  if (kept.begin != whole.begin) munmap(mapping, kept.begin - whole.begin);
  munmap(kept.end.pointer(), whole.end - kept.end);
  return kept.begin;
}

DeviceAddress obtain(std::size_t bytes) {
  if (bytes >= hugePage) return mapAligned(bytes);
  void *memory = nullptr;
  // The checker can watch only those pages that hold nothing but device memory.
  constexpr std::size_t page = 4096;
  return posix_memalign(&memory, bytes >= page ? page : Memory::alignment, bytes) == 0 ? DeviceAddress(memory)
                                                                                       : DeviceAddress();
}

} // namespace

bool Memory::reserve(std::size_t bytes) {
  std::size_t available = available_.load();
  while (available >= bytes)
    if (available_.compare_exchange_weak(available, available - bytes)) return true;
  return false;
}

DeviceAddress Memory::allocate(std::size_t bytes, plugin::MemoryKind kind) {
  const std::size_t counted = kind == plugin::MemoryKind::Device ? bytes : 0;
  if (!reserve(counted)) return {};
  const DeviceAddress address = obtain(bytes);
  if (!address) available_ += counted;
  return address;
}

void Memory::release(DeviceRange allocation, plugin::MemoryKind kind) noexcept {
  if (allocation.size() >= hugePage)
    munmap(allocation.begin.pointer(), roundToHugePage(allocation.size()));
  else
    std::free(allocation.begin.pointer());
  if (kind == plugin::MemoryKind::Device) available_ += allocation.size();
}

} // namespace ferry::host
