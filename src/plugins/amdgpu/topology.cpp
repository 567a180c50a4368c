#include "amdgpu/topology.h"

#include "amdgpu/code_object.h"
#include "support/fail.h"

#include <optional>

namespace ferry::amdgpu {
namespace {

using Pool = hsa_amd_memory_pool_t;

// The agent's first pool in the segment; for global memory, one that allocates and has the flag.
std::optional<Pool> findPool(const Api &api, hsa_agent_t agent, hsa_amd_segment_t segment, std::uint32_t flag = 0) {
  const auto &info = api.hsa_amd_memory_pool_get_info;
  for (const Pool pool : api.hsa_amd_agent_iterate_memory_pools.list<Pool>(agent)) {
    if (info.get<hsa_amd_segment_t>(pool, HSA_AMD_MEMORY_POOL_INFO_SEGMENT) != segment) continue;
    if (segment != HSA_AMD_SEGMENT_GLOBAL ||
        (info.get<bool>(pool, HSA_AMD_MEMORY_POOL_INFO_RUNTIME_ALLOC_ALLOWED) &&
         (info.get<std::uint32_t>(pool, HSA_AMD_MEMORY_POOL_INFO_GLOBAL_FLAGS) & flag) != 0))
      return pool;
  }
  return std::nullopt;
}

std::vector<std::string> targetsOf(const Api &api, hsa_agent_t agent) {
  std::vector<std::string> targets;
  for (const hsa_isa_t isa : api.hsa_agent_iterate_isas.list<hsa_isa_t>(agent)) {
    std::vector<char> name(api.hsa_isa_get_info_alt.get<std::uint32_t>(isa, HSA_ISA_INFO_NAME_LENGTH) + 1);
    api.hsa_isa_get_info_alt(isa, HSA_ISA_INFO_NAME, name.data());
    targets.push_back(withoutTriple(name.data()));
  }
  return targets;
}

} // namespace

Topology::Topology(const Api &api) {
  const auto sizeOf = [&](Pool pool) {
    return api.hsa_amd_memory_pool_get_info.get<size_t>(pool, HSA_AMD_MEMORY_POOL_INFO_SIZE);
  };
  std::optional<Pool> host, arguments;
  for (const hsa_agent_t agent : api.hsa_iterate_agents.list<hsa_agent_t>()) {
    const auto type = api.hsa_agent_get_info.get<hsa_device_type_t>(agent, HSA_AGENT_INFO_DEVICE);
    if (type == HSA_DEVICE_TYPE_CPU) {
      if (!host) host = findPool(api, agent, HSA_AMD_SEGMENT_GLOBAL, HSA_AMD_MEMORY_POOL_GLOBAL_FLAG_FINE_GRAINED);
      if (!arguments)
        arguments = findPool(api, agent, HSA_AMD_SEGMENT_GLOBAL, HSA_AMD_MEMORY_POOL_GLOBAL_FLAG_KERNARG_INIT);
    } else if (type == HSA_DEVICE_TYPE_GPU) {
      const auto memory = findPool(api, agent, HSA_AMD_SEGMENT_GLOBAL, HSA_AMD_MEMORY_POOL_GLOBAL_FLAG_COARSE_GRAINED);
      const auto shared = findPool(api, agent, HSA_AMD_SEGMENT_GROUP);
      auto targets = targetsOf(api, agent);
      if (!memory || !shared || targets.empty()) continue;
      gpus.push_back({agent, std::move(targets), *memory, sizeOf(*memory), sizeOf(*shared)});
      gpuAgents.push_back(agent);
    }
  }
  if (gpus.empty()) fail(Error::Kind::Unavailable, "ROCr finds no GPU, or ROCR_VISIBLE_DEVICES hides all of them");
  if (!host || !arguments) fail(Error::Kind::Unavailable, "ROCr offers no host memory that a GPU can reach");
  hostMemory = *host;
  argumentMemory = *arguments;

  for (Gpu &gpu : gpus)
    for (const hsa_agent_t visitor : gpuAgents)
      if (api.hsa_amd_agent_memory_pool_get_info.get<hsa_amd_memory_pool_access_t>(
              visitor, gpu.memory, HSA_AMD_AGENT_MEMORY_POOL_INFO_ACCESS) != HSA_AMD_MEMORY_POOL_ACCESS_NEVER_ALLOWED)
        gpu.visitors.push_back(visitor);
}

} // namespace ferry::amdgpu
