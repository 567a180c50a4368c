#pragma once

#include "gpu/copy_spans.h"
#include "gpu/rpc/server.h"
#include "gpu/vendor.h"

namespace ferry::gpu {

class GpuDevice final : public plugin::Device {
public:
  GpuDevice(std::shared_ptr<Vendor> vendor, int index, DeviceId id);

  const plugin::DeviceInfo &info() const noexcept override { return gpu_->info(); }

  DeviceAddress allocate(std::size_t bytes, MemoryKind kind) override;
  void release(DeviceRange allocation, MemoryKind kind) noexcept override;
  DeviceAddress pin(HostRange range) override { return gpu_->pin(range); }
  void unpin(HostRange range) override { gpu_->unpin(range); }

  std::unique_ptr<plugin::Queue> createQueue() override;

  int rank(Image image) const override { return vendor_->rank(index_, image); }
  std::unique_ptr<plugin::Module> load(Image image) override;
  Geometry geometry(const plugin::Launch &launch) const override;

  DeviceId id() const { return id_; }
  Gpu &gpu() const { return *gpu_; }
  const Settings &settings() const { return settings_; }
  const AllocationIndex &allocations() const { return allocations_; }
  rpc::Servers &servers() { return servers_; }

private:
  std::shared_ptr<Vendor> vendor_;
  int index_;
  DeviceId id_;
  Settings settings_ = Settings::fromEnvironment();
  std::unique_ptr<Gpu> gpu_;
  AllocationIndex allocations_;
  rpc::Servers servers_;
};

} // namespace ferry::gpu
