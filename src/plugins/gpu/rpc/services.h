#pragma once

#include "gpu/allocation.h"
#include "gpu/rpc/port.h"

#include <map>

namespace ferry::gpu::rpc {

// What the host does for the kernels of one image: files, printf, memory, host functions and exit.
class Services {
public:
  explicit Services(Gpu &gpu) : gpu_(gpu) {}

  // Carries out the call that waits at the port.
  void handle(Port &port);

private:
  DeviceAddress allocate(std::size_t bytes);
  void release(DeviceAddress address);

  Gpu &gpu_;
  std::map<DeviceAddress, Allocation> inUse_;
  // A driver may not free memory before the kernel that asks for it has ended, so it is kept for the next request.
  std::multimap<std::size_t, Allocation> idle_;
};

} // namespace ferry::gpu::rpc
