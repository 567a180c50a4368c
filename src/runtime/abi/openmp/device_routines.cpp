// The routines that ask about devices.
#include "abi/openmp/routine.h"
#include "support/fail.h"

using namespace ferry;
using namespace ferry::openmp;

namespace {

constexpr const char *hostUid = "HOST";

int countDevices() noexcept { return platform::deviceCount(); }

} // namespace

// libomp's own omp_get_num_devices asks for this name.
FERRY_EXPORT int __tgt_get_num_devices() noexcept { return countDevices(); }
FERRY_EXPORT int omp_get_num_devices() noexcept { return countDevices(); }
FERRY_EXPORT int omp_get_initial_device() noexcept { return countDevices(); }
// Device code is bound to the device's own version of it.
FERRY_EXPORT int omp_get_device_num() noexcept { return countDevices(); }

FERRY_EXPORT const char *omp_get_uid_from_device(int number) noexcept {
  if (number == invalidDevice) return nullptr;
  return runRoutine<const char *>(FERRY_THIS_ROUTINE, number, nullptr, [&](const Construct &) {
    const OffloadDevice *device = deviceForRoutine(number);
    return device ? device->device.info().uid.c_str() : hostUid;
  });
}

FERRY_EXPORT int omp_get_device_from_uid(const char *uid) noexcept {
  if (!uid) return invalidDevice;
  return runRoutine(FERRY_THIS_ROUTINE, initialDevice, invalidDevice, [&](const Construct &) {
    for (int number = 0; number < countDevices(); ++number)
      if (deviceForRoutine(number)->device.info().uid == uid) return number;
    return std::string_view(uid) == hostUid ? countDevices() : invalidDevice;
  });
}

// Not zero if it printed.
FERRY_EXPORT int __tgt_print_device_info(std::int64_t number) noexcept {
  return runRoutine(FERRY_THIS_ROUTINE, static_cast<int>(number), 0, [&](const Construct &construct) {
    const plugin::DeviceInfo &info = platform::device(DeviceId(number)).device.info();
    fmt::print("Device {}\n    Plugin        {}\n    Name          {}\n    Architecture  {}\n    UID           {}\n"
               "    Memory        {} bytes\n",
               number, platform::pluginNameOf(construct.device), info.name, info.architecture, info.uid,
               info.memoryBytes);
    return 1;
  });
}

// Only device code has such memory, and its own version of this.
FERRY_EXPORT void *llvm_omp_target_dynamic_shared_alloc() noexcept { return nullptr; }
