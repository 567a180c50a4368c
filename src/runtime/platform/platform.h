// The process's devices and the code that is registered for them. Everything here is safe under threads, and
// works before main and after it.
#pragma once

#include "platform/device_roster.h"

namespace ferry::platform {

enum class OffloadPolicy { Default, Mandatory, Disabled };

// Reads the settings and starts the listeners, the first time. The other functions call it as needed.
[[gnu::noinline]] void start();
// OMP_TARGET_OFFLOAD.
OffloadPolicy offloadPolicy();

// `key` is an address inside the binary that identifies the library to `unregisterLibrary`.
void registerLibrary(const void *key, std::shared_ptr<Library> library);
void unregisterLibrary(const void *key);
// The executable has been unregistered.
bool exiting();
bool requiresSharedMemory();

// A device gets its number when a registered image can run on it, and keeps it.
inline int deviceCount() { return DeviceRoster::count(); }
// Gives numbers to the devices of the named plugin whatever the images, and returns them.
std::vector<DeviceId> devicesOf(std::string_view pluginName);
const char *pluginNameOf(DeviceId id);
// Says, for each kind of image that no device can run, why not.
std::string explainMissingDevices();

inline constexpr int mostDevices = DeviceRoster::mostDevices;

namespace detail {
inline constinit std::array<std::atomic<OffloadDevice *>, mostDevices> readyDevices{};
[[gnu::noinline]] OffloadDevice &prepareDevice(DeviceId id);
[[gnu::noinline]] LoadedKernel resolveKernel(OffloadDevice &device, HostAddress host);
} // namespace detail

// The device, if it is open and has the variables of every registered library. Takes any number.
inline OffloadDevice *readyDevice(std::int64_t number) {
  return static_cast<std::uint64_t>(number) < mostDevices ? detail::readyDevices[number].load(std::memory_order_acquire)
                                                          : nullptr;
}

// Makes the device ready. Throws if there is none of that number.
inline OffloadDevice &device(DeviceId id) {
  OffloadDevice *ready = readyDevice(number(id));
  return ready ? *ready : detail::prepareDevice(id);
}

// The devices that have been opened so far.
std::vector<OffloadDevice *> openDevices();

// The kernel that a library registered under this host address. Throws if the device has no code for it.
inline LoadedKernel kernel(OffloadDevice &device, HostAddress host) {
  const LoadedKernel found = device.images.find(host);
  return found.kernel ? found : detail::resolveKernel(device, host);
}

} // namespace ferry::platform
