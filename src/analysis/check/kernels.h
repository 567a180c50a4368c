#pragma once

#include "check/host_storage.h"
#include "check/regions.h"

#include <list>

namespace ferry::check {

// A kernel that is running on a CPU device.
struct Kernel {
  const Construct *construct;
  const Where *where;
  // Those that it names.
  std::vector<std::shared_ptr<Region>> regions;
  // The pointers that it was given although what they point to is not mapped.
  std::vector<Part> absent;
  // OpenACC's declared allocatables are on a device from `allocate` on, though the table may not have them yet.
  std::vector<HostAddress> declaredArrays;
  // The part of the launching thread's stack that holds the host's variables.
  HostRange hostFrames;
  const Stack *stack;
  bool mayUseHostMemory;
};

using Kernels = std::list<Kernel>;

} // namespace ferry::check
