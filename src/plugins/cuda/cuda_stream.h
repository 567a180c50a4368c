#pragma once

#include "cuda/cuda_gpu.h"

#include <vector>

namespace ferry::cuda {

class CudaStream final : public gpu::Stream {
public:
  explicit CudaStream(CudaGpu &gpu);
  CudaStream(const CudaStream &) = delete;
  ~CudaStream() override;

  void copy(gpu::Direction direction, const gpu::Copy &copy) override;
  bool copy2D(gpu::Direction direction, const gpu::Copy2D &copy) override;
  bool copyFromDevice(DeviceAddress to, gpu::Gpu &source, DeviceAddress from, std::size_t bytes) override;
  DeviceRange fill(DeviceRange range, std::byte value) override;
  void launch(gpu::Function &function, const gpu::Geometry &geometry, std::uint32_t dynamicSharedBytes,
              std::span<const std::uintptr_t> arguments) override;

  void mark(gpu::Fence fence) override;
  void await(gpu::Fence fence) override;
  void wait() override;
  bool idle() override;

  void *nativeHandle() override { return stream_; }

private:
  CudaGpu &gpu_;
  const Context &context_;
  CUstream stream_ = nullptr;
  std::array<CUevent, 2> events_{}; // made when they are first marked
  std::vector<void *> parameters_;
};

} // namespace ferry::cuda
