// Copies that the program asks for by address. A null device is the host.
#pragma once

#include "platform/offload_device.h"

#include <utility>

namespace ferry {

struct Location {
  OffloadDevice *device;
  std::uintptr_t address;
};

struct Rows {
  std::size_t bytes, count = 1, toPitch = 0, fromPitch = 0;
};

// Work that has been put on a device's queue.
class PendingWork {
public:
  PendingWork() = default;
  explicit PendingWork(Device &device) : device_(&device), queue_(&device.borrowQueue()) {}
  PendingWork(PendingWork &&other) noexcept : device_(other.device_), queue_(std::exchange(other.queue_, nullptr)) {}
  // Waits, and ignores a failure.
  ~PendingWork();

  plugin::Queue &queue() const { return *queue_; }
  void wait();
  bool done();

private:
  void handBack() noexcept { device_->returnQueue(*std::exchange(queue_, nullptr)); }

  Device *device_ = nullptr;
  plugin::Queue *queue_ = nullptr;
};

[[nodiscard]] PendingWork startCopy(const Construct &construct, Location to, Location from, Rows rows);
[[nodiscard]] PendingWork startFill(const Construct &construct, Location to, std::size_t bytes, std::byte value);

// These return when the work is done.
void copyMemory(const Construct &construct, Location to, Location from, Rows rows);
void fillMemory(const Construct &construct, Location to, std::size_t bytes, std::byte value);

} // namespace ferry
