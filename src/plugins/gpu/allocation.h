#pragma once

#include "gpu/vendor.h"
#include "support/fail.h"

#include <utility>

namespace ferry::gpu {

// Owns memory that the plugin takes from the driver for its own use.
class Allocation {
public:
  Allocation() = default;
  // Empty if there is no room.
  Allocation(Gpu &gpu, std::size_t bytes, MemoryKind kind)
      : gpu_(&gpu), kind_(kind), address_(gpu.allocate(bytes, kind)), size_(address_ ? bytes : 0) {}
  // Throws if there is no room.
  Allocation(Gpu &gpu, std::size_t bytes, MemoryKind kind, const char *purpose) : Allocation(gpu, bytes, kind) {
    if (!address_)
      fail(Error::Kind::OutOfMemory, "there is no room for {}: {} bytes of {} memory", purpose, bytes,
           kind == MemoryKind::Device ? "device" : "pinned host");
  }
  Allocation(Allocation &&other) noexcept { *this = std::move(other); }
  Allocation &operator=(Allocation &&other) noexcept {
    std::swap(gpu_, other.gpu_);
    std::swap(kind_, other.kind_);
    std::swap(address_, other.address_);
    std::swap(size_, other.size_);
    return *this;
  }
  ~Allocation() {
    if (address_) gpu_->release(address_, kind_);
  }

  DeviceAddress address() const { return address_; }
  // Only for pinned memory.
  HostAddress hostAddress() const { return HostAddress(address_.bits()); }
  std::size_t size() const { return size_; }

private:
  Gpu *gpu_ = nullptr;
  MemoryKind kind_ = MemoryKind::Device;
  DeviceAddress address_;
  std::size_t size_ = 0;
};

} // namespace ferry::gpu
