#include "hsa/runtime.h"

#include <algorithm>
#include <span>

using namespace fake;
using namespace fake::hsa;

namespace {

struct Pool {
  hsa_amd_segment_t segment;
  std::uint32_t flags;
  bool allocates;
  Place place;
};
constexpr std::uint32_t fine = HSA_AMD_MEMORY_POOL_GLOBAL_FLAG_FINE_GRAINED,
                        coarse = HSA_AMD_MEMORY_POOL_GLOBAL_FLAG_COARSE_GRAINED;
constexpr std::array cpuPools{
    Pool{HSA_AMD_SEGMENT_GLOBAL, coarse, true, Place::Managed}, Pool{HSA_AMD_SEGMENT_GLOBAL, fine, true, Place::Pinned},
    Pool{HSA_AMD_SEGMENT_GLOBAL, fine | HSA_AMD_MEMORY_POOL_GLOBAL_FLAG_KERNARG_INIT, true, Place::Arguments}};
constexpr std::array gpuPools{Pool{HSA_AMD_SEGMENT_GROUP, 0, false, Place::Device},
                              Pool{HSA_AMD_SEGMENT_GLOBAL, coarse, false, Place::Device},
                              Pool{HSA_AMD_SEGMENT_GLOBAL, coarse, true, Place::Device}};
constexpr size_t granule = 4096;

// A pool's handle is its agent's, and its position in the lowest digit.
int ownerOf(hsa_amd_memory_pool_t pool) { return numberOf({pool.handle / 16}); }

const Pool &describe(hsa_amd_memory_pool_t pool) {
  require(pool.handle % 16 < cpuPools.size(), "there is no such pool");
  return (ownerOf(pool) == cpu ? cpuPools : gpuPools)[pool.handle % 16];
}

hsa_amd_memory_pool_access_t accessOf(int agent, int owner) {
  if (agent == owner) return HSA_AMD_MEMORY_POOL_ACCESS_ALLOWED_BY_DEFAULT;
  return owner == cpu || (agent != cpu && settings().peerAccess) ? HSA_AMD_MEMORY_POOL_ACCESS_DISALLOWED_BY_DEFAULT
                                                                 : HSA_AMD_MEMORY_POOL_ACCESS_NEVER_ALLOWED;
}

Region &startOf(const void *pointer) {
  Region *region = findRegion(bits(pointer));
  require(region && region->begin == bits(pointer), "the address is not the start of an allocation");
  return *region;
}

struct Side {
  std::uintptr_t address;
  size_t pitch = 0;
};

void submitCopy(Side to, Side from, size_t bytes, size_t rows, std::array<int, 2> agents, std::uint32_t dependencyCount,
                const hsa_signal_t *dependencies, hsa_signal_t completion) {
  require((dependencyCount == 0) == (dependencies == nullptr), "the dependencies and their count disagree");
  require(completion.handle != 0, "a copy needs a completion signal");
  require(bytes > 0 && rows > 0, "an empty copy never lowers its signal");
  // Checked when the copy is queued, and again when it runs.
  const auto reach = [=](Side side) {
    const Region *region = findRegion(side.address, (rows - 1) * side.pitch + bytes);
    require(region, "the range does not lie within one allocation or locked buffer");
    require(region->admits(agents[0]) && region->admits(agents[1]), "an agent has no access to a buffer");
    return backDoor(side.address);
  };
  reach(to), reach(from);
  const auto run = [=] {
    std::byte *target = reach(to);
    const std::byte *source = reach(from);
    if (stepFails("copy")) {
      runtime().signals[completion.handle].value = -1;
      runtime().faulted.insert(std::max(agents[0], agents[1]));
      return false;
    }
    for (size_t row = 0; row < rows; ++row) std::memmove(target + row * to.pitch, source + row * from.pitch, bytes);
    return true;
  };
  submit({std::max(agents[0], agents[1]), run, completion, {dependencies, dependencies + dependencyCount}});
}

} // namespace

hsa_status_t hsa_amd_agent_iterate_memory_pools(hsa_agent_t agent, hsa_status_t (*visit)(hsa_amd_memory_pool_t, void *),
                                                void *data) {
  return call(__func__, [&] {
    numberOf(agent);
    const Unlocked unlocked;
    hsa_status_t status = HSA_STATUS_SUCCESS;
    for (size_t index = 0; index < cpuPools.size() && status == HSA_STATUS_SUCCESS; ++index)
      status = visit({agent.handle * 16 + index}, data);
    return status;
  });
}

hsa_status_t hsa_amd_memory_pool_get_info(hsa_amd_memory_pool_t handle, hsa_amd_memory_pool_info_t which, void *value) {
  return call(__func__, [&] {
    const Pool &pool = describe(handle);
    const bool global = pool.segment == HSA_AMD_SEGMENT_GLOBAL;
    switch (which) {
    case HSA_AMD_MEMORY_POOL_INFO_SEGMENT: return put(value, pool.segment);
    case HSA_AMD_MEMORY_POOL_INFO_GLOBAL_FLAGS:
      return require(global, "only global pools have flags"), put(value, pool.flags);
    case HSA_AMD_MEMORY_POOL_INFO_SIZE: return put<size_t>(value, global ? settings().memoryBytes : 64 << 10);
    case HSA_AMD_MEMORY_POOL_INFO_RUNTIME_ALLOC_ALLOWED: return put(value, pool.allocates);
    case HSA_AMD_MEMORY_POOL_INFO_RUNTIME_ALLOC_ALIGNMENT: return put(value, granule);
    default: require(false, "the fake does not know the attribute");
    }
  });
}

hsa_status_t hsa_amd_agent_memory_pool_get_info(hsa_agent_t agent, hsa_amd_memory_pool_t pool,
                                                hsa_amd_agent_memory_pool_info_t which, void *value) {
  return call(__func__, [&] {
    require(which == HSA_AMD_AGENT_MEMORY_POOL_INFO_ACCESS, "the fake does not know the attribute");
    put(value, accessOf(numberOf(agent), ownerOf(pool)));
  });
}

hsa_status_t hsa_amd_memory_pool_allocate(hsa_amd_memory_pool_t pool, size_t bytes, uint32_t flags, void **pointer) {
  return call(__func__, [&] {
    require(bytes > 0 && flags == 0, "the size is zero, or the flags are not");
    require(describe(pool).allocates, "the pool does not allocate", HSA_STATUS_ERROR_INVALID_ALLOCATION);
    require(describe(pool).place != Place::Managed, "coarse-grained host memory is not coherent while a kernel runs");
    if (bytes > settings().memoryBytes) return HSA_STATUS_ERROR_INVALID_ALLOCATION;
    const Region *region = allocate(bytes, describe(pool).place, ownerOf(pool), granule);
    *pointer = reinterpret_cast<void *>(region ? region->begin : 0xbad);
    return region ? HSA_STATUS_SUCCESS : HSA_STATUS_ERROR_OUT_OF_RESOURCES;
  });
}

hsa_status_t hsa_amd_memory_pool_free(void *pointer) {
  return releasingCall(__func__, [&] {
    const Region &region = startOf(pointer);
    require(region.place != Place::Registered && region.place != Place::Variable, "the memory is not from a pool");
    release(region);
  });
}

hsa_status_t hsa_amd_agents_allow_access(uint32_t count, const hsa_agent_t *agents, const uint32_t *flags,
                                         const void *pointer) {
  return call(__func__, [&] {
    require(count > 0 && agents && !flags, "there are no agents, or there are flags");
    Region &region = startOf(pointer);
    region.visitors.clear();
    for (const hsa_agent_t agent : std::span(agents, count)) {
      require(accessOf(numberOf(agent), region.owner) != HSA_AMD_MEMORY_POOL_ACCESS_NEVER_ALLOWED,
              "the agent can never access the pool");
      region.visitors.insert(numberOf(agent));
    }
  });
}

hsa_status_t hsa_amd_memory_lock(void *pointer, size_t bytes, hsa_agent_t *agents, int count, void **agentPointer) {
  return call(__func__, [&] {
    require(pointer && bytes > 0 && (agents == nullptr) == (count == 0), "the range or the list of agents is wrong");
    *agentPointer = pointer;
    if (overlapsRegion(bits(pointer), bytes)) return void(++startOf(pointer).registrations);
    Region &region = adopt(pointer, bytes, Place::Registered, cpu);
    if (!agents) region.visitors.insert(runtime().visible.begin(), runtime().visible.end());
    for (const hsa_agent_t agent : std::span(agents, count)) region.visitors.insert(numberOf(agent));
  });
}

hsa_status_t hsa_amd_memory_unlock(void *pointer) {
  return releasingCall(__func__, [&] {
    Region &region = startOf(pointer);
    require(region.place == Place::Registered, "the memory is not locked");
    if (--region.registrations == 0) release(region);
  });
}

hsa_status_t hsa_amd_pointer_info(const void *pointer, hsa_amd_pointer_info_t *info, void *(*allocator)(size_t),
                                  uint32_t *count, hsa_agent_t **accessible) {
  return call(__func__, [&] {
    require(info->size >= sizeof *info, "the record's size is not set");
    const Region *region = findRegion(bits(pointer));
    info->type = !region                              ? HSA_EXT_POINTER_TYPE_UNKNOWN
                 : region->place == Place::Registered ? HSA_EXT_POINTER_TYPE_LOCKED
                                                      : HSA_EXT_POINTER_TYPE_HSA;
    if (!region) return;
    info->agentBaseAddress = info->hostBaseAddress = reinterpret_cast<void *>(region->begin);
    info->sizeInBytes = region->bytes;
    info->agentOwner = agentOf(region->owner);
    if (!allocator || !count || !accessible) return;
    std::set<int> agents = region->visitors;
    agents.insert(region->owner);
    *count = agents.size();
    *accessible = static_cast<hsa_agent_t *>(allocator(agents.size() * sizeof(hsa_agent_t)));
    std::ranges::transform(agents, *accessible, agentOf);
  });
}

hsa_status_t hsa_amd_memory_async_copy(void *to, hsa_agent_t toAgent, const void *from, hsa_agent_t fromAgent,
                                       size_t bytes, uint32_t count, const hsa_signal_t *dependencies,
                                       hsa_signal_t completion) {
  return call(__func__, [&] {
    submitCopy({bits(to)}, {bits(from)}, bytes, 1, {numberOf(toAgent), numberOf(fromAgent)}, count, dependencies,
               completion);
  });
}

hsa_status_t hsa_amd_memory_async_copy_rect(const hsa_pitched_ptr_t *to, const hsa_dim3_t *toOffset,
                                            const hsa_pitched_ptr_t *from, const hsa_dim3_t *fromOffset,
                                            const hsa_dim3_t *range, hsa_agent_t agent,
                                            hsa_amd_copy_direction_t direction, uint32_t count,
                                            const hsa_signal_t *dependencies, hsa_signal_t completion) {
  return call(__func__, [&] {
    const auto side = [&](const hsa_pitched_ptr_t &rows, hsa_dim3_t offset, bool onGpu) {
      require((bits(rows.base) | rows.pitch | rows.slice) % 4 == 0, "a base or a pitch is not aligned to 4 bytes");
      require(size_t{offset.x} + range->x <= rows.pitch, "a row is wider than its pitch");
      const std::uintptr_t address = bits(rows.base) + offset.y * rows.pitch + offset.x;
      require(onGpu || (findRegion(address) && !findRegion(address)->onGpu()), "the direction is wrong");
      return Side{address, rows.pitch};
    };
    require(range->z == 1 && toOffset->z == 0 && fromOffset->z == 0, "the fake copies one layer only");
    if (!settings().copyEngines) return HSA_STATUS_ERROR_OUT_OF_RESOURCES;
    submitCopy(side(*to, *toOffset, direction != hsaDeviceToHost),
               side(*from, *fromOffset, direction != hsaHostToDevice), range->x, range->y, {gpuOf(agent), gpuOf(agent)},
               count, dependencies, completion);
    return HSA_STATUS_SUCCESS;
  });
}

// It runs at once, ahead of all queued work.
hsa_status_t hsa_amd_memory_fill(void *pointer, uint32_t value, size_t count) {
  return call(__func__, [&] {
    require(bits(pointer) % sizeof value == 0, "the address is not aligned to 4 bytes");
    if (!findRegion(bits(pointer), count * sizeof value)) return HSA_STATUS_ERROR_INVALID_ALLOCATION;
    std::fill_n(reinterpret_cast<uint32_t *>(backDoor(bits(pointer))), count, value);
    return HSA_STATUS_SUCCESS;
  });
}
