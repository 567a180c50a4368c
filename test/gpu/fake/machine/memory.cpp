#include "machine/memory.h"

#include <sys/mman.h>
#include <unistd.h>

#include <cstdio>
#include <cstdlib>
#include <cstring>

namespace fake {
namespace {

constexpr size_t arenaBytes = size_t{16} << 30, rubbishBytes = 1 << 20;

// One file, mapped twice: at the addresses that are handed out, and for the driver itself.
struct Memory {
  Memory() {
    const int file = memfd_create("fake-gpu-memory", MFD_CLOEXEC);
    const auto map = [&](int protection) {
      void *address = mmap(nullptr, arenaBytes, protection, MAP_SHARED | MAP_NORESERVE, file, 0);
      if (address == MAP_FAILED) std::perror("fake GPU: mmap"), std::abort();
      return static_cast<std::byte *>(address);
    };
    if (ftruncate(file, arenaBytes) != 0) std::perror("fake GPU: ftruncate"), std::abort();
    front = reinterpret_cast<std::uintptr_t>(map(PROT_NONE));
    back = map(PROT_READ | PROT_WRITE);
    close(file);
  }

  bool inArena(std::uintptr_t address) const { return address - front < arenaBytes; }

  std::uintptr_t front;
  std::byte *back;
  std::map<std::uintptr_t, Region> regions;
  int runningKernels = 0;
};

Memory &memory() {
  static auto *const instance = new Memory;
  return *instance;
}

const char *kindOf(Place place) {
  constexpr std::array names{"device memory",   "variable",       "pinned memory",
                             "argument memory", "managed memory", "registered memory"};
  return names.at(static_cast<size_t>(place));
}

std::uintptr_t findRoom(size_t bytes, int owner, size_t alignment) {
  const auto &regions = memory().regions;
  std::uintptr_t candidate = memory().front, found = 0;
  size_t used = 0;
  for (auto next = regions.lower_bound(candidate); next != regions.end() && memory().inArena(next->first); ++next) {
    const Region &region = next->second;
    if (!found && candidate <= region.begin && region.begin - candidate >= bytes) found = candidate;
    if (region.owner == owner) used += region.bytes;
    candidate = (region.begin + region.bytes + alignment - 1) & -alignment;
  }
  if (bytes > settings().memoryBytes || used + bytes > settings().memoryBytes) return 0;
  return found || !memory().inArena(candidate + bytes) ? found : candidate;
}

} // namespace

Region *allocate(size_t bytes, Place place, int owner, size_t alignment) {
  std::uintptr_t begin = 0;
  if (place == Place::Device || place == Place::Variable)
    begin = findRoom(bytes, owner, alignment);
  else if (bytes <= settings().memoryBytes)
    begin = reinterpret_cast<std::uintptr_t>(std::aligned_alloc(alignment, (bytes + alignment - 1) & -alignment));
  if (!begin) return nullptr;
  std::memset(backDoor(begin), 0xa5, std::min(bytes, rubbishBytes));
  return &adopt(reinterpret_cast<void *>(begin), bytes, place, owner);
}

Region &adopt(const void *begin, size_t bytes, Place place, int owner) {
  const auto address = reinterpret_cast<std::uintptr_t>(begin);
  countResource(kindOf(place), 1);
  return memory().regions[address] = {address, bytes, place, owner};
}

void release(const Region &region) {
  const std::uintptr_t begin = region.begin;
  if (memory().inArena(begin))
    std::memset(backDoor(begin), 0xdd, std::min(region.bytes, rubbishBytes));
  else if (region.place != Place::Registered && region.place != Place::Variable)
    std::free(reinterpret_cast<void *>(begin));
  countResource(kindOf(region.place), -1);
  memory().regions.erase(begin);
}

Region *findRegion(std::uintptr_t begin, size_t bytes) {
  auto next = memory().regions.upper_bound(begin);
  if (next == memory().regions.begin()) return nullptr;
  Region &region = std::prev(next)->second;
  return bytes <= region.bytes && begin - region.begin <= region.bytes - bytes ? &region : nullptr;
}

bool overlapsRegion(std::uintptr_t begin, size_t bytes) {
  const auto next = memory().regions.upper_bound(begin);
  return findRegion(begin) || (next != memory().regions.end() && next->first - begin < bytes);
}

std::byte *backDoor(std::uintptr_t address) {
  return memory().inArena(address) ? memory().back + (address - memory().front)
                                   : reinterpret_cast<std::byte *>(address);
}

KernelAccess::KernelAccess() {
  if (memory().runningKernels++ == 0)
    mprotect(reinterpret_cast<void *>(memory().front), arenaBytes, PROT_READ | PROT_WRITE);
}

KernelAccess::~KernelAccess() {
  if (--memory().runningKernels == 0) mprotect(reinterpret_cast<void *>(memory().front), arenaBytes, PROT_NONE);
}

} // namespace fake
