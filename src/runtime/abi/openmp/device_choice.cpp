#include "abi/openmp/device_choice.h"

#include "support/fail.h"
#include "support/report.h"

namespace ferry::openmp {

using platform::OffloadPolicy;

OffloadDevice *detail::chooseUnreadyDevice(Site site, std::int64_t number) {
  const OffloadPolicy policy = platform::offloadPolicy();
  if (policy == OffloadPolicy::Disabled) return nullptr;
  const int count = platform::deviceCount();
  if (count == 0 && policy == OffloadPolicy::Mandatory)
    fail(Error::Kind::Unavailable, "OMP_TARGET_OFFLOAD is mandatory, but there is no device\n{}",
         platform::explainMissingDevices());
  if (number == invalidDevice) fail(Error::Kind::Program, "the construct's device is omp_invalid_device");
  if (count == 0 || number == count || number == initialDevice) return nullptr;
  if (number != static_cast<int>(number)) fail(Error::Kind::Program, "there is no device {}", number);
  try {
    return &platform::device(DeviceId(number));
  } catch (const Error &failure) {
    if (!mayFallBackToHost(site, DeviceId(number), failure)) throw;
    return nullptr;
  }
}

bool mayFallBackToHost(Site site, DeviceId device, const Error &failure) {
  if (failure.kind() != Error::Kind::Unavailable || platform::offloadPolicy() == OffloadPolicy::Mandatory) return false;
  // On the host, the region would compute with data that is out of date.
  for (OffloadDevice *open : platform::openDevices())
    if (open->device.id() == device && open->environment.holdsData())
      fail(failure.kind(), "{}\nthe construct cannot run on the host instead, since device {} holds the program's data",
           failure.what(), number(device));

  static constinit std::atomic<bool> warned = false;
  if (!warned.exchange(true))
    report(Severity::Warning, site,
           fmt::format("{}\nsuch constructs run on the host; OMP_TARGET_OFFLOAD=mandatory makes this an error",
                       failure.what()));
  return true;
}

} // namespace ferry::openmp
