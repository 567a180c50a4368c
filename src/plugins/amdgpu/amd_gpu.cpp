#include "amdgpu/amd_gpu.h"

#include "amdgpu/amd_program.h"
#include "amdgpu/amd_stream.h"
#include "support/environment.h"

#include <cstdlib>

namespace ferry::amdgpu {
namespace {

constexpr size_t defaultStackBytes = 16 << 10;

// HSA_AMD_AGENT_INFO_TIMESTAMP_FREQUENCY, which ROCr 5.2 and its headers lack.
constexpr int timestampFrequency = 0xA016;

} // namespace

AmdGpu::AmdGpu(const Api &api, const Topology &topology, int index, const gpu::Settings &settings)
    : api_(api), topology_(topology), self_(topology.gpus.at(index)),
      stackBytes_(std::min<size_t>(settings.stackBytes.value_or(defaultStackBytes), UINT32_MAX)),
      millisecond_(api.hsa_system_get_info.get<std::uint64_t>(HSA_SYSTEM_INFO_TIMESTAMP_FREQUENCY) / 1000),
      fault_(api, self_.agent) {
  describe();
}

void AmdGpu::describe() {
  // AMD's attributes are a separate enumeration for the same function.
  const auto attribute = [&]<class Value>(int which, Value) {
    return api_.hsa_agent_get_info.get<Value>(agent(), static_cast<hsa_agent_info_t>(which));
  };
  const auto text = [&](int which) { return std::string(attribute(which, std::array<char, 65>()).data()); };
  const auto number = [&](int which) { return attribute(which, std::uint32_t()); };

  // Older releases know neither of these two.
  bool reachesHost = false;
  api_.hsa_system_get_info.unchecked(HSA_AMD_SYSTEM_INFO_SVM_ACCESSIBLE_BY_DEFAULT, &reachesHost);
  std::uint64_t clockHertz = 100'000'000;
  api_.hsa_agent_get_info.unchecked(agent(), static_cast<hsa_agent_info_t>(timestampFrequency), &clockHertz);

  info_ = {.name = text(HSA_AMD_AGENT_INFO_PRODUCT_NAME),
           .architecture = self_.targets.front(),
           .uid = text(HSA_AMD_AGENT_INFO_UUID),
           .memoryBytes = self_.memoryBytes,
           .allocationAlignment = api_.hsa_amd_memory_pool_get_info.get<size_t>(
               self_.memory, HSA_AMD_MEMORY_POOL_INFO_RUNTIME_ALLOC_ALIGNMENT),
           .reachesHostMemory = reachesHost,
           .interop = {.foreignRuntime = 7,
                       .foreignRuntimeName = "hsa",
                       .vendor = 1,
                       .vendorName = "amd",
                       .device = reinterpret_cast<void *>(agent().handle)}};
  if (info_.name.empty()) info_.name = text(HSA_AGENT_INFO_NAME);
  // All GPUs without a serial number share this one.
  if (info_.uid == "GPU-XX") info_.uid += '-' + std::to_string(number(HSA_AGENT_INFO_NODE));

  const std::uint32_t computeUnits = number(HSA_AMD_AGENT_INFO_COMPUTE_UNIT_COUNT);
  const auto teamsPerUnit = environment::integer("LIBOMPTARGET_AMDGPU_TEAMS_PER_CU", 1, 1 << 16).value_or(4);
  traits_ = {.warpSize = number(HSA_AGENT_INFO_WAVEFRONT_SIZE),
             .residentWarps = computeUnits * number(HSA_AMD_AGENT_INFO_MAX_WAVES_PER_CU),
             .defaultTeams = computeUnits * static_cast<std::uint32_t>(teamsPerUnit),
             // A packet counts the threads of the whole grid.
             .maxTeams =
                 attribute(HSA_AGENT_INFO_GRID_MAX_DIM, hsa_dim3_t()).x / number(HSA_AGENT_INFO_WORKGROUP_MAX_SIZE),
             .defaultThreads = 256,
             .maxSharedBytes = self_.sharedBytes,
             .clockHertz = clockHertz,
             .constructorKernel = "amdgcn.device.init",
             .destructorKernel = "amdgcn.device.fini"};
}

DeviceAddress AmdGpu::allocateIn(hsa_amd_memory_pool_t pool, size_t bytes,
                                 std::span<const hsa_agent_t> visitors) const {
  void *pointer = nullptr;
  hsa_status_t status = api_.hsa_amd_memory_pool_allocate.unchecked(pool, bytes, 0, &pointer);
  // The second is the answer to a request beyond the size of the pool.
  if (status == HSA_STATUS_ERROR_OUT_OF_RESOURCES || status == HSA_STATUS_ERROR_INVALID_ALLOCATION) return {};
  api_.hsa_amd_memory_pool_allocate.check(status);
  if (!visitors.empty())
    status = api_.hsa_amd_agents_allow_access.unchecked(visitors.size(), visitors.data(), nullptr, pointer);
  if (status != HSA_STATUS_SUCCESS) api_.hsa_amd_memory_pool_free.unchecked(pointer);
  api_.hsa_amd_agents_allow_access.check(status);
  return DeviceAddress(pointer);
}

// Shared memory stays on the host, where both sides see it coherently.
DeviceAddress AmdGpu::allocate(size_t bytes, gpu::MemoryKind kind) {
  if (kind != gpu::MemoryKind::Device) return allocateIn(topology_.hostMemory, bytes, topology_.gpuAgents);
  const bool alone = self_.visitors.size() <= 1;
  return allocateIn(self_.memory, bytes, alone ? std::span<const hsa_agent_t>() : self_.visitors);
}

DeviceAddress AmdGpu::allocateArguments(size_t bytes) const {
  return allocateIn(topology_.argumentMemory, bytes, {&self_.agent, 1});
}

void AmdGpu::release(DeviceAddress allocation, gpu::MemoryKind) noexcept {
  api_.hsa_amd_memory_pool_free.unchecked(allocation.pointer());
}

DeviceAddress AmdGpu::pin(HostRange range) {
  return DeviceAddress(api_.hsa_amd_memory_lock.get<void *>(range.begin.pointer(), range.size(), nullptr, 0));
}

std::optional<hsa_amd_pointer_info_t> AmdGpu::findAccessible(const void *pointer) const {
  hsa_amd_pointer_info_t info{.size = sizeof info};
  api_.hsa_amd_pointer_info(pointer, &info, nullptr, nullptr, nullptr);
  if (info.type != HSA_EXT_POINTER_TYPE_HSA && info.type != HSA_EXT_POINTER_TYPE_LOCKED) return std::nullopt;
  std::uint32_t count = 0;
  hsa_agent_t *agents = nullptr;
  api_.hsa_amd_pointer_info(pointer, &info, std::malloc, &count, &agents);
  const bool admitted = std::ranges::count(std::span(agents, count), agent().handle, &hsa_agent_t::handle) > 0;
  std::free(agents);
  return admitted ? std::optional(info) : std::nullopt;
}

HostAddress AmdGpu::reach(HostRange range) {
  const auto info = findAccessible(range.begin.pointer());
  if (!info) return {};
  const HostRange pinned = HostRange::of(HostAddress(info->hostBaseAddress), info->sizeInBytes);
  return pinned.contains(range) ? HostAddress(info->agentBaseAddress) + (range.begin - pinned.begin) : HostAddress();
}

AqlQueue &AmdGpu::nextQueue() {
  const auto most = environment::integer("LIBOMPTARGET_AMDGPU_NUM_HSA_QUEUES", 1, 64).value_or(4);
  const std::lock_guard guard(queuesLock_);
  if (std::ssize(queues_) < most) return *queues_.emplace_back(std::make_unique<AqlQueue>(api_, agent(), fault_));
  return *queues_[queuesGiven_++ % queues_.size()];
}

std::unique_ptr<gpu::Stream> AmdGpu::createStream() { return std::make_unique<AmdStream>(*this); }

std::unique_ptr<gpu::Program> AmdGpu::load(gpu::Image image) {
  return std::make_unique<AmdProgram>(api_, agent(), image);
}

} // namespace ferry::amdgpu
