#pragma once

#include "device/memory_pool.h"
#include "support/source.h"
#include "support/spin_lock.h"

#include <ferry/plugin.h>

#include <vector>

namespace ferry {

// An open device: its driver, its pooled memory and its reusable queues.
class Device {
public:
  Device(DeviceId id, std::unique_ptr<plugin::Device> driver, std::size_t idleMemoryLimit);

  DeviceId id() const { return id_; }
  plugin::Device &driver() const { return *driver_; }
  const plugin::DeviceInfo &info() const { return driver_->info(); }
  bool synchronous() const { return sharedQueue_ != nullptr; }

  // Guards the pool and everything that is built on it.
  SpinLock &lock() { return lock_; }
  MemoryPool &pool() { return pool_; }

  // Only a synchronous device has one.
  plugin::Queue &sharedQueue() { return *sharedQueue_; }
  // The queue is the caller's until it hands it back, drained.
  plugin::Queue &borrowQueue() { return sharedQueue_ ? *sharedQueue_ : borrowOwnQueue(); }
  void returnQueue(plugin::Queue &queue) noexcept {
    if (!sharedQueue_) returnOwnQueue(queue);
  }

  // Throws the error for a request that the pool could not meet.
  [[noreturn, gnu::cold, gnu::noinline]] void failFull(Name name, HostAddress address, bool withOthers,
                                                       std::size_t bytes) const;

private:
  [[gnu::noinline]] plugin::Queue &borrowOwnQueue();
  [[gnu::noinline]] void returnOwnQueue(plugin::Queue &queue) noexcept;

  SpinLock lock_;
  DeviceId id_;
  std::unique_ptr<plugin::Device> driver_;
  std::unique_ptr<plugin::Queue> sharedQueue_;
  MemoryPool pool_;

  SpinLock queueLock_;
  std::vector<std::unique_ptr<plugin::Queue>> queues_;
  std::vector<plugin::Queue *> idleQueues_;
};

// Runs `submit` on a queue of the device and waits for its work.
template <class Submit> void runOnQueue(Device &device, Submit submit) {
  plugin::Queue &queue = device.borrowQueue();
  std::exception_ptr failure;
  try {
    submit(queue);
  } catch (...) {
    failure = std::current_exception();
  }
  try {
    queue.wait();
  } catch (...) {
    if (!failure) failure = std::current_exception();
  }
  device.returnQueue(queue);
  if (failure) std::rethrow_exception(failure);
}

} // namespace ferry
