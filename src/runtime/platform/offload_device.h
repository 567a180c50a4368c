#pragma once

#include "mapping/data_environment.h"
#include "platform/allocations.h"
#include "platform/loaded_images.h"

namespace ferry {

// Everything that a device number stands for. It lives as long as the process.
struct OffloadDevice {
  OffloadDevice(DeviceId id, const plugin::Plugin &plugin, std::unique_ptr<plugin::Device> driver,
                std::size_t idleMemoryLimit)
      : device(id, std::move(driver), idleMemoryLimit), plugin(plugin) {}

  Device device;
  DataEnvironment environment{device};
  Allocations allocations{device};
  LoadedImages images{environment};
  const plugin::Plugin &plugin;
};

} // namespace ferry
