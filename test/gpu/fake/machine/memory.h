// All memory that a fake GPU can reach. Device memory faults on the host, except while a kernel runs.
#pragma once

#include "machine/machine.h"

#include <set>

namespace fake {

enum class Place {
  Device,
  Variable,  // part of a loaded image
  Pinned,    // host memory from the driver
  Arguments, // the same, for kernel arguments
  Managed,
  Registered, // the program's own host memory
};

struct Region {
  std::uintptr_t begin;
  std::size_t bytes;
  Place place;
  int owner;              // a GPU, or -1
  std::set<int> visitors; // the other GPUs that have been given access
  int registrations = 1;

  bool onGpu() const { return place == Place::Device || place == Place::Variable; }
  bool admits(int gpu) const { return gpu == owner || visitors.contains(gpu); }
};

// Null if the GPU is full. Fresh memory holds rubbish, and allocations touch each other.
Region *allocate(std::size_t bytes, Place place, int owner, std::size_t alignment);
// For memory that exists already.
Region &adopt(const void *begin, std::size_t bytes, Place place, int owner);
void release(const Region &region);

// The region that holds all of the bytes, or null.
Region *findRegion(std::uintptr_t begin, std::size_t bytes = 1);
bool overlapsRegion(std::uintptr_t begin, std::size_t bytes);
// A pointer through which the driver can use the address.
std::byte *backDoor(std::uintptr_t address);

// Opens device memory to the CPU code that stands in for a kernel.
struct KernelAccess {
  KernelAccess();
  KernelAccess(const KernelAccess &) = delete;
  ~KernelAccess();
};

} // namespace fake
