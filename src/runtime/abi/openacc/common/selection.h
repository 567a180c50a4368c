// Which device a thread's OpenACC constructs go to. Device numbers count within a type.
#pragma once

#include "abi/openacc/common/accelerator.h"

namespace ferry::acc {

enum class DeviceType : std::uint8_t {
  Host,
  Cpu,
  Nvidia,
  Amd,
  Unsupported, // a type that OpenACC's headers name and no plugin drives
  // These stand for one of the above.
  None,
  Default,
  NotHost,
  Current,
};

// From now on the default type is that of the first device that a registered image can run on. Until then it is
// the CPU device, which needs no image.
void preferRegisteredImages();

// The type of those that a device can have.
DeviceType resolve(DeviceType type);
int countDevices(DeviceType type);
int selectedNumber(DeviceType type);

// The thread's selection is also what threads start with that have not used OpenACC yet.
void selectType(DeviceType type);
// A negative number stands for the default. With `None`, the number holds for every type.
void selectNumber(DeviceType type, std::int64_t number);

// Null for the host. A negative number stands for the selected one. Throws if there is no such device.
Accelerator *acceleratorOf(DeviceType type, std::int64_t number);

// A negative number stands for the selected device in the first, and for all devices of the type in the second.
void initDevices(DeviceType type, std::int64_t number);
void shutDownDevices(const Construct &construct, DeviceType type, std::int64_t number);

namespace detail {
inline constinit thread_local Accelerator *selected = nullptr;
Accelerator *openSelected();
} // namespace detail

// Null for the host.
inline Accelerator *selectedAccelerator() { return detail::selected ? detail::selected : detail::openSelected(); }

// The device for a construct, which is noted in it. Null if the construct is to leave the data where it is.
inline Accelerator *acceleratorFor(Construct &construct, DeviceType type = DeviceType::Current) {
  if (RegionScope::active()) return nullptr;
  Accelerator *accelerator = type == DeviceType::Current ? selectedAccelerator() : acceleratorOf(type, -1);
  if (accelerator) construct.device = accelerator->id();
  return accelerator;
}

// Makes `waiter` on the selected device, or this thread if that is sync, wait for queues of any device.
// Without `awaited`, for all of that device's queues.
void waitFor(Accelerator *device, std::optional<Async> awaited, Async waiter);

} // namespace ferry::acc
