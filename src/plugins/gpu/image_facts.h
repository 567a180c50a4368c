#pragma once

#include "gpu/device_runtime.h"
#include "gpu/vendor.h"

#include <llvm/ADT/StringMap.h>

#include <vector>

namespace ferry::gpu {

// What the host needs to know of an image after its bytes are gone.
struct ImageFacts {
  ImageFacts(Image image, const Traits &traits);

  // By the kernel's name. A kernel that has none is bare.
  llvm::StringMap<KernelConfiguration> configurations;
  // NVIDIA's linker builds no arrays of constructors. These variables each point to one, in the order of priority.
  std::vector<std::string> constructorVariables, destructorVariables;
  // The variable through which kernels call the host; null if they never do.
  const char *rpcClient = nullptr;
};

} // namespace ferry::gpu
