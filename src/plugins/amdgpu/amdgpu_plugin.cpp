#include "amdgpu/amdgpu_plugin.h"

#include "amdgpu/amd_gpu.h"
#include "amdgpu/code_object.h"

namespace ferry::amdgpu {
namespace {

class AmdVendor final : public gpu::Vendor {
public:
  AmdVendor() { Fault::listen(api_); }

  int countGpus() const override { return static_cast<int>(topology_.gpus.size()); }
  int rank(int index, gpu::Image image) const override {
    return rankTarget(CodeObject(image).target, topology_.gpus.at(index).targets);
  }
  std::unique_ptr<gpu::Gpu> open(int index, const gpu::Settings &settings) override {
    return std::make_unique<AmdGpu>(api_, topology_, index, settings);
  }

private:
  Api api_;
  Topology topology_{api_};
};

} // namespace

std::unique_ptr<plugin::Plugin> createPlugin() {
  return gpu::makePlugin([]() -> std::unique_ptr<gpu::Vendor> { return std::make_unique<AmdVendor>(); });
}

} // namespace ferry::amdgpu
