#pragma once

#include "catalog/plugin_catalog.h"
#include "platform/offload_device.h"

namespace ferry {

// Starts plugins, numbers their devices and opens them, each no earlier than needed. Safe under threads.
class DeviceRoster {
public:
  static constexpr int mostDevices = 256;

  DeviceRoster() : plugins_(pluginCatalog().size()) {}

  // Numbers the devices that can run one of the images.
  void admit(std::span<const plugin::Image> images);
  std::vector<DeviceId> admitAll(std::string_view pluginName);

  static int count() { return count_.load(std::memory_order_acquire); }
  // These take a number below `count()`.
  const char *pluginNameOf(DeviceId id) const { return pluginCatalog()[slots_[number(id)].plugin].name; }
  OffloadDevice &open(DeviceId id);
  std::vector<OffloadDevice *> opened() const;

  // Why images were left without a device, a line for each reason.
  std::string explain();

  std::mutex &lock() { return lock_; }

private:
  struct Started {
    std::unique_ptr<plugin::Plugin> plugin; // null if it failed
    int deviceCount = 0;
  };
  struct Slot {
    std::size_t plugin = 0;
    int index = 0;
    std::atomic<OffloadDevice *> device = nullptr;
  };

  const Started &start(std::size_t plugin);
  std::optional<DeviceId> enrol(std::size_t plugin, int index);
  void note(const std::string &reason);

  std::mutex lock_;
  Turns turns_;
  std::vector<std::unique_ptr<Started>> plugins_;
  std::array<Slot, mostDevices> slots_;
  // A process has one roster, and this is read before it exists.
  static inline constinit std::atomic<int> count_ = 0;
  std::vector<std::string> reasons_;
};

} // namespace ferry
