#include "device/device.h"

#include "support/fail.h"

#include <mutex>

namespace ferry {

Device::Device(DeviceId id, std::unique_ptr<plugin::Device> driver, size_t idleMemoryLimit)
    : id_(id), driver_(std::move(driver)), sharedQueue_(info().synchronous ? driver_->createQueue() : nullptr),
      pool_(*driver_, idleMemoryLimit) {}

plugin::Queue &Device::borrowOwnQueue() {
  std::unique_lock guard(queueLock_);
  if (!idleQueues_.empty()) {
    plugin::Queue &queue = *idleQueues_.back();
    idleQueues_.pop_back();
    return queue;
  }
  guard.unlock();
  std::unique_ptr<plugin::Queue> queue = driver_->createQueue();
  guard.lock();
  idleQueues_.reserve(queues_.size() + 1); // handing it back must not fail
  return *queues_.emplace_back(std::move(queue));
}

void Device::returnOwnQueue(plugin::Queue &queue) noexcept {
  const std::lock_guard guard(queueLock_);
  idleQueues_.push_back(&queue);
}

void Device::failFull(Name name, HostAddress address, bool withOthers, size_t bytes) const {
  fail(Error::Kind::OutOfMemory,
       "device {} has no room for {}{}\n{} bytes requested; {} of its {} bytes are in use by this program\n"
       "map less at a time, or release data that is no longer needed",
       number(id_), name.describe(address), withOthers ? " and what is mapped with it" : "", bytes, pool_.bytesInUse(),
       info().memoryBytes);
}

} // namespace ferry
