#pragma once

#include "amdgpu/aql_queue.h"
#include "amdgpu/topology.h"
#include "gpu/vendor.h"

namespace ferry::amdgpu {

class AmdGpu final : public gpu::Gpu {
public:
  AmdGpu(const Api &api, const Topology &topology, int index, const gpu::Settings &settings);

  DeviceAddress allocate(std::size_t bytes, gpu::MemoryKind kind) override;
  void release(DeviceAddress allocation, gpu::MemoryKind kind) noexcept override;
  DeviceAddress pin(HostRange range) override;
  void unpin(HostRange range) override { api_.hsa_amd_memory_unlock(range.begin.pointer()); }
  HostAddress reach(HostRange range) override;

  std::unique_ptr<gpu::Stream> createStream() override;
  std::unique_ptr<gpu::Program> load(gpu::Image image) override;

  const Api &api() const { return api_; }
  hsa_agent_t agent() const { return self_.agent; }
  Fault &fault() { return fault_; }
  std::uint32_t stackBytes() const { return stackBytes_; }
  // In the unit of a signal's timeout.
  std::uint64_t millisecond() const { return millisecond_; }
  bool sees(DeviceAddress address) const { return findAccessible(address.pointer()).has_value(); }

  // Host memory for kernel arguments; null when there is none. `release` takes it back.
  DeviceAddress allocateArguments(std::size_t bytes) const;
  // The hardware runs only a few queues at once, so streams take turns on them.
  AqlQueue &nextQueue();

private:
  void describe();
  // The allocation around the pointer, if this GPU has access to it.
  std::optional<hsa_amd_pointer_info_t> findAccessible(const void *pointer) const;
  DeviceAddress allocateIn(hsa_amd_memory_pool_t pool, std::size_t bytes, std::span<const hsa_agent_t> visitors) const;

  const Api &api_;
  const Topology &topology_;
  const Topology::Gpu &self_;
  std::uint32_t stackBytes_;
  std::uint64_t millisecond_;
  Fault fault_;

  std::mutex queuesLock_;
  std::vector<std::unique_ptr<AqlQueue>> queues_;
  std::size_t queuesGiven_ = 0;
};

} // namespace ferry::amdgpu
