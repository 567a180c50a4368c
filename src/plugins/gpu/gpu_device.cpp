#include "gpu/gpu_device.h"

#include "gpu/geometry.h"
#include "gpu/gpu_module.h"
#include "gpu/gpu_queue.h"

namespace ferry::gpu {
namespace {

class GpuPlugin final : public plugin::Plugin {
public:
  explicit GpuPlugin(std::unique_ptr<Vendor> (*start)()) : start_(start) {}

  int countDevices() override { return vendor()->countGpus(); }
  bool canRun(int index, Image image) override { return vendor()->rank(index, image) > 0; }
  std::unique_ptr<plugin::Device> open(int index, DeviceId id) override {
    return std::make_unique<GpuDevice>(vendor(), index, id);
  }

private:
  std::shared_ptr<Vendor> vendor() {
    const std::lock_guard guard(lock_);
    if (!vendor_) vendor_ = start_();
    return vendor_;
  }

  std::unique_ptr<Vendor> (*start_)();
  std::mutex lock_;
  std::shared_ptr<Vendor> vendor_;
};

} // namespace

std::unique_ptr<plugin::Plugin> makePlugin(std::unique_ptr<Vendor> (*start)()) {
  return std::make_unique<GpuPlugin>(start);
}

GpuDevice::GpuDevice(std::shared_ptr<Vendor> vendor, int index, DeviceId id)
    : vendor_(std::move(vendor)), index_(index), id_(id), gpu_(vendor_->open(index, settings_)) {}

DeviceAddress GpuDevice::allocate(size_t bytes, MemoryKind kind) {
  const DeviceAddress address = gpu_->allocate(bytes, kind);
  if (address && kind == MemoryKind::Device) allocations_.add(DeviceRange::of(address, bytes));
  return address;
}

void GpuDevice::release(DeviceRange allocation, MemoryKind kind) noexcept {
  allocations_.remove(allocation.begin);
  gpu_->release(allocation.begin, kind);
}

std::unique_ptr<plugin::Queue> GpuDevice::createQueue() { return std::make_unique<GpuQueue>(*this); }

std::unique_ptr<plugin::Module> GpuDevice::load(Image image) { return std::make_unique<GpuModule>(*this, image); }

Geometry GpuDevice::geometry(const plugin::Launch &launch) const {
  const auto &kernel = static_cast<const GpuKernel &>(*launch.kernel);
  return chooseGeometry(launch, kernel.configuration, kernel.function->maxThreads, gpu_->traits(), settings_);
}

} // namespace ferry::gpu
