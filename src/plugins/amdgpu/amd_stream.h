#pragma once

#include "amdgpu/amd_gpu.h"
#include "amdgpu/signal_chain.h"

namespace ferry::amdgpu {

class AmdStream final : public gpu::Stream {
public:
  explicit AmdStream(AmdGpu &gpu) : gpu_(gpu), api_(gpu.api()), chain_(api_, gpu.fault(), gpu.millisecond()) {}
  ~AmdStream() override;

  void copy(gpu::Direction direction, const gpu::Copy &copy) override;
  bool copy2D(gpu::Direction direction, const gpu::Copy2D &copy) override;
  bool copyFromDevice(DeviceAddress to, gpu::Gpu &source, DeviceAddress from, std::size_t bytes) override;
  DeviceRange fill(DeviceRange range, std::byte value) override;
  void launch(gpu::Function &function, const gpu::Geometry &geometry, std::uint32_t dynamicSharedBytes,
              std::span<const std::uintptr_t> arguments) override;

  void mark(gpu::Fence fence) override { fences_[static_cast<std::size_t>(fence)] = chain_.length(); }
  void await(gpu::Fence fence) override { chain_.await(fences_[static_cast<std::size_t>(fence)]); }
  void wait() override;
  bool idle() override;

  void *nativeHandle() override;

private:
  AqlQueue &queue();
  void enqueueCopy(void *to, const void *from, hsa_agent_t sourceAgent, std::size_t bytes);
  std::byte *takeArgumentSpace(std::size_t bytes);
  void followForeignPackets();

  AmdGpu &gpu_;
  const Api &api_;
  SignalChain chain_;
  std::array<std::size_t, 2> fences_{};
  AqlQueue *queue_ = nullptr; // a stream that only copies needs none

  // Arguments stay in place until their kernel has ended. The last block is the one in use.
  std::vector<DeviceRange> argumentBlocks_;
  std::size_t argumentBytesUsed_ = 0;
  bool hasKernels_ = false;

  // The program has the queue's handle, and may add packets unseen.
  bool handedOut_ = false;
  // The length of the chain when it last came to include those.
  std::size_t followedAt_ = 0;
};

} // namespace ferry::amdgpu
