#pragma once

#include "device/device.h"
#include "observe/construct.h"

#include <llvm/ADT/DenseMap.h>

namespace ferry {

// The memory that the program has allocated on one device by itself. Safe under threads.
class Allocations {
public:
  struct Allocation {
    DeviceRange range;
    plugin::MemoryKind kind;
    Block *block; // null unless the kind is Device
    Site site;
  };

  explicit Allocations(Device &device) : device_(device) {}

  // Null if the device is full.
  DeviceAddress allocate(const Construct &construct, std::size_t bytes, plugin::MemoryKind kind);
  // Throws, and frees nothing, unless `allocate` gave this address for this kind and it is not yet freed.
  void release(const Construct &construct, DeviceAddress address, plugin::MemoryKind kind);

  std::vector<Allocation> all();

private:
  Device &device_;
  llvm::DenseMap<std::uintptr_t, Allocation> live_;
};

} // namespace ferry
