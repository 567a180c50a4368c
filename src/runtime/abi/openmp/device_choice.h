#pragma once

#include "abi/openmp/host_runtime.h"
#include "platform/platform.h"

namespace ferry::openmp {

namespace detail {
[[gnu::noinline]] OffloadDevice *chooseUnreadyDevice(Site site, std::int64_t number);
}

// The device of a construct, whose number it records there. Null if the construct is to run on the host.
inline OffloadDevice *deviceForConstruct(Construct &construct, std::int64_t number) {
  if (number == defaultDevice) [[likely]]
    number = defaultDeviceNumber();
  construct.device = DeviceId(number);
  OffloadDevice *ready = platform::readyDevice(number);
  if (ready) [[likely]]
    return ready;
  return detail::chooseUnreadyDevice(construct.site, number);
}

// The device that a routine's argument names. Null for the host.
inline OffloadDevice *deviceForRoutine(int number) {
  if (OffloadDevice *ready = platform::readyDevice(number)) return ready;
  return number == initialDevice || number == platform::deviceCount() ? nullptr : &platform::device(DeviceId(number));
}

// For a catch block: whether the program may go on without the device. If so, the user has been told.
[[gnu::noinline]] bool mayFallBackToHost(Site site, DeviceId device, const Error &failure);

} // namespace ferry::openmp
