#pragma once

#include "abi/openacc/gcc/declared_globals.h"

namespace ferry::acc {

// The way to a device's memory. Once the device has globals that GCC's code declared, it leads through them.
class DeviceAccess {
public:
  explicit DeviceAccess(Device &device) : device_(device) {}

  DeclaredGlobals *globals() const { return globals_.load(std::memory_order_acquire); }
  // The caller holds `DeclaredGlobals::lock`.
  DeclaredGlobals &addGlobals() {
    if (!globals()) globals_.store(new DeclaredGlobals(device_), std::memory_order_release);
    return *globals();
  }

  // While it is held, declared globals have the host's values.
  std::unique_lock<std::mutex> lockHostView() const {
    return globals() ? DeclaredGlobals::lock() : std::unique_lock<std::mutex>();
  }

  // Runs `submit` on a queue and waits for its work.
  template <class Submit> void run(Submit submit) {
    if (DeclaredGlobals *declared = globals()) {
      const auto guard = DeclaredGlobals::lock();
      submit(*declared);
    } else {
      runOnQueue(device_, submit);
    }
  }

private:
  Device &device_;
  std::atomic<DeclaredGlobals *> globals_ = nullptr;
};

} // namespace ferry::acc
