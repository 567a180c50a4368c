#pragma once

#include "cuda/context.h"
#include "gpu/vendor.h"

#include <atomic>
#include <mutex>
#include <vector>

namespace ferry::cuda {

class CudaFunction final : public gpu::Function {
public:
  CudaFunction(const Api &api, CUfunction handle);

  CUfunction handle() const { return handle_; }
  // Beyond 48 KiB of shared memory in all, a kernel has to ask before its launch.
  void allowDynamicShared(const Api &api, std::uint32_t bytes);

private:
  CUfunction handle_;
  std::mutex lock_;
  std::atomic<std::uint32_t> dynamicSharedLimit_;
};

class CudaProgram final : public gpu::Program {
public:
  CudaProgram(const Context &context, gpu::Image image);
  CudaProgram(const CudaProgram &) = delete;
  ~CudaProgram() override;

  std::unique_ptr<gpu::Function> findFunction(const char *name) override;
  std::optional<DeviceRange> findVariable(const char *name) override;

private:
  const Context &context_;
  // The driver loads kernels lazily, and does not say whether it keeps a copy of its own.
  std::vector<std::byte> image_;
  CUmodule module_ = nullptr;
};

} // namespace ferry::cuda
