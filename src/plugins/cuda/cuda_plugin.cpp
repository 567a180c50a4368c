#include "cuda/cuda_plugin.h"

#include "cuda/cubin.h"
#include "cuda/cuda_gpu.h"
#include "support/fail.h"

#include <vector>

namespace ferry::cuda {
namespace {

// The driver applies CUDA_VISIBLE_DEVICES and CUDA_DEVICE_ORDER.
class CudaVendor final : public gpu::Vendor {
public:
  CudaVendor() {
    api_.cuInit(0);
    int count = 0;
    api_.cuDeviceGetCount(&count);
    if (count == 0) fail(Error::Kind::Unavailable, "the NVIDIA driver finds no GPU");
    for (int index = 0; index < count; ++index) {
      CUdevice device = 0;
      api_.cuDeviceGet(&device, index);
      const int major = api_.attribute(CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR, device);
      const int minor = api_.attribute(CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR, device);
      found_.push_back({device, static_cast<unsigned>(10 * major + minor)});
    }
  }

  int countGpus() const override { return static_cast<int>(found_.size()); }
  int rank(int index, gpu::Image image) const override { return rankCubin(image, found_.at(index).capability); }
  std::unique_ptr<gpu::Gpu> open(int index, const gpu::Settings &settings) override {
    const Found &found = found_.at(index);
    return std::make_unique<CudaGpu>(api_, found.device, found.capability, registrations_, settings);
  }

private:
  struct Found {
    CUdevice device;
    unsigned capability;
  };

  Api api_;
  std::vector<Found> found_;
  Registrations registrations_;
};

} // namespace

std::unique_ptr<plugin::Plugin> createPlugin() {
  return gpu::makePlugin([]() -> std::unique_ptr<gpu::Vendor> { return std::make_unique<CudaVendor>(); });
}

} // namespace ferry::cuda
