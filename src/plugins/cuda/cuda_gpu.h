#pragma once

#include "cuda/context.h"
#include "gpu/vendor.h"

#include <map>
#include <mutex>
#include <set>

namespace ferry::cuda {

// The host memory that Ferry has registered, which serves all GPUs, and how many pins rely on each range.
struct Registrations {
  std::mutex lock;
  std::map<HostAddress, std::size_t> pins;
};

class CudaGpu final : public gpu::Gpu {
public:
  CudaGpu(const Api &api, CUdevice device, unsigned capability, Registrations &registrations,
          const gpu::Settings &settings);

  DeviceAddress allocate(std::size_t bytes, gpu::MemoryKind kind) override;
  void release(DeviceAddress allocation, gpu::MemoryKind kind) noexcept override;
  DeviceAddress pin(HostRange range) override;
  void unpin(HostRange range) override;
  // The driver stages pageable memory itself, and knows what other libraries have pinned.
  HostAddress reach(HostRange range) override { return range.begin; }

  std::unique_ptr<gpu::Stream> createStream() override;
  std::unique_ptr<gpu::Program> load(gpu::Image image) override;

  const Context &context() const { return context_; }
  std::size_t maxPitch() const { return maxPitch_; }
  // Lets copies from the peer bypass the host, where the hardware can.
  void connectTo(const CudaGpu &peer);

private:
  void describe(unsigned capability);

  Context context_;
  Registrations &registrations_;
  std::size_t maxPitch_ = 0;
  std::mutex peersLock_;
  std::set<CUdevice> peersTried_;
};

} // namespace ferry::cuda
