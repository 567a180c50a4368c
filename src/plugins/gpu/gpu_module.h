#pragma once

#include "gpu/gpu_device.h"
#include "gpu/image_facts.h"

#include <mutex>

namespace ferry::gpu {

struct GpuKernel final : plugin::Kernel {
  std::string name;
  std::unique_ptr<Function> function;
  KernelConfiguration configuration;
  bool callsHost = false;
};

// A loaded image, and what its device runtime expects the host to set up.
class GpuModule final : public plugin::Module {
public:
  GpuModule(GpuDevice &device, Image image);

  const plugin::Kernel *findKernel(const char *name) override;
  std::optional<DeviceRange> findVariable(const char *name) override { return program_->findVariable(name); }

  void construct(const plugin::ModuleEnvironment &environment) override;
  void destruct() override;

private:
  class Setup;

  DeviceRange requireVariable(const char *name, std::size_t bytes);
  void writeEnvironment(Setup &setup, const plugin::ModuleEnvironment &environment);
  void provideHeap(Setup &setup);
  void connectRpc(Setup &setup);
  void runArray(const plugin::Kernel *kernel, std::span<const std::string> variables, const char *start,
                const char *end);

  GpuDevice &device_;
  ImageFacts facts_;
  std::unique_ptr<Program> program_;
  Allocation indirectFunctions_, heap_;
  std::unique_ptr<rpc::Server> server_;

  std::mutex kernelsLock_;
  llvm::StringMap<GpuKernel> kernels_;
};

} // namespace ferry::gpu
