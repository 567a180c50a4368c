#pragma once

#include "amdgpu/api.h"

namespace ferry::amdgpu {

// The agents and memory pools that ROCr shows, which leaves out what ROCR_VISIBLE_DEVICES hides.
struct Topology {
  struct Gpu {
    hsa_agent_t agent;
    // Target IDs such as gfx90a:sramecc+:xnack-. The GPU's own comes first, then the generic ones that it runs.
    std::vector<std::string> targets;
    hsa_amd_memory_pool_t memory;
    std::size_t memoryBytes, sharedBytes;
    // The GPUs that can be given access to its memory, itself among them.
    std::vector<hsa_agent_t> visitors;
  };

  // Throws if there is no GPU.
  explicit Topology(const Api &api);

  std::vector<Gpu> gpus;
  std::vector<hsa_agent_t> gpuAgents;
  hsa_amd_memory_pool_t hostMemory{}, argumentMemory{};
};

} // namespace ferry::amdgpu
