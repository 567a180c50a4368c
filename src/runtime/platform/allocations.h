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
  // Whether the device can use these addresses as they are: they lie in one allocation.
  bool holds(HostRange range);

  // Makes host memory reachable from the device, at the returned address. Calls nest.
  DeviceAddress pin(HostRange range);
  void unpin(HostAddress address);

  // Before a host binary is unloaded: copies the sites that allocations have inside it.
  void outlive(HostRange binary);

private:
  struct Pin {
    DeviceAddress address;
    std::size_t bytes = 0, count = 0;
  };

  void giveBack(const Allocation &allocation) noexcept;

  Device &device_;
  llvm::DenseMap<std::uintptr_t, Allocation> live_;
  std::map<std::uintptr_t, Pin> pins_;
};

} // namespace ferry
