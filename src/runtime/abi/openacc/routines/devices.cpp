// The runtime routines that choose and describe devices, for C and for gfortran's module.
#include "abi/openacc/common/call.h"
#include "abi/openacc/gcc/abi.h"

#include <cstring>

namespace ferry::acc::gcc {
namespace {

enum class Property : int {
  Memory = 1,
  FreeMemory = 2,
  SharedMemorySupport = 3,
  Name = 0x10001,
  Vendor = 0x10002,
  Driver = 0x10003
};

int countOf(const Construct &construct, int type) noexcept {
  return orAbort(construct, [&] { return countDevices(typeOf(type)); });
}

int currentType(const Construct &construct) noexcept {
  return orAbort(construct, [] { return static_cast<int>(codeOf(resolve(DeviceType::Current))); });
}

int numberOf(const Construct &construct, int type) noexcept {
  return orAbort(construct, [&] { return selectedNumber(typeOf(type)); });
}

void setNumber(const Construct &construct, int number, int type) noexcept {
  orAbort(construct, [&] { selectNumber(typeOf(type), number); });
}

void init(const Construct &construct, int number, int type) noexcept {
  orAbort(construct, [&] { initDevices(typeOf(type), number); });
}

void shutDown(const Construct &construct, int number, int type) noexcept {
  orAbort(construct, [&] { shutDownDevices(construct, typeOf(type), number); });
}

int runsOn(int type) noexcept {
  const DeviceCode code{type};
  return RegionScope::active() ? code == DeviceCode::NotHost : code == DeviceCode::Host || code == DeviceCode::None;
}

size_t numberProperty(const Construct &construct, int number, int type, int property) noexcept {
  return orAbort(construct, [&]() -> size_t {
    Accelerator *accelerator = acceleratorOf(typeOf(type), number);
    if (!accelerator) return Property{property} == Property::SharedMemorySupport ? 1 : 0;
    Device &device = accelerator->device().device;
    const size_t total = device.info().memoryBytes;
    const std::lock_guard guard(device.lock());
    switch (Property{property}) {
    case Property::Memory: return total;
    case Property::FreeMemory: return total - std::min(total, device.pool().bytesInUse());
    case Property::SharedMemorySupport: return accelerator->device().environment.sharesHostMemory() ? 1 : 0;
    default: return 0;
    }
  });
}

const char *textProperty(const Construct &construct, int number, int type, int property) noexcept {
  return orAbort(construct, [&]() -> const char * {
    const Accelerator *accelerator = acceleratorOf(typeOf(type), number);
    const DeviceType resolved = resolve(typeOf(type));
    switch (Property{property}) {
    case Property::Name: return accelerator ? accelerator->device().device.info().name.c_str() : "host";
    case Property::Vendor:
      return resolved == DeviceType::Nvidia ? "NVIDIA" : resolved == DeviceType::Amd ? "AMD" : "Ferry";
    case Property::Driver: return "Ferry " FERRY_VERSION;
    default: return nullptr;
    }
  });
}

// Null unless the selected device is NVIDIA's.
template <class Handle> void *cudaHandle(const Construct &construct, Handle handle) noexcept {
  return orAbort(construct, [&]() -> void * {
    return resolve(DeviceType::Current) == DeviceType::Nvidia ? handle(*selectedAccelerator()) : nullptr;
  });
}

} // namespace

FERRY_EXPORT int acc_get_num_devices(int type) noexcept { return countOf(FERRY_ACC_ROUTINE, type); }
FERRY_EXPORT int acc_get_num_devices_h_(const int *type) noexcept { return countOf(FERRY_ACC_ROUTINE, *type); }

FERRY_EXPORT int acc_get_device_type() noexcept { return currentType(FERRY_ACC_ROUTINE); }
FERRY_EXPORT int acc_get_device_type_h_() noexcept { return currentType(FERRY_ACC_ROUTINE); }
FERRY_EXPORT void acc_set_device_type(int type) noexcept { init(FERRY_ACC_ROUTINE, -1, type); }
FERRY_EXPORT void acc_set_device_type_h_(const int *type) noexcept { init(FERRY_ACC_ROUTINE, -1, *type); }

FERRY_EXPORT int acc_get_device_num(int type) noexcept { return numberOf(FERRY_ACC_ROUTINE, type); }
FERRY_EXPORT int acc_get_device_num_h_(const int *type) noexcept { return numberOf(FERRY_ACC_ROUTINE, *type); }
FERRY_EXPORT void acc_set_device_num(int number, int type) noexcept { setNumber(FERRY_ACC_ROUTINE, number, type); }
FERRY_EXPORT void acc_set_device_num_h_(const int *number, const int *type) noexcept {
  setNumber(FERRY_ACC_ROUTINE, *number, *type);
}

FERRY_EXPORT void acc_init(int type) noexcept { init(FERRY_ACC_ROUTINE, -1, type); }
FERRY_EXPORT void acc_init_h_(const int *type) noexcept { init(FERRY_ACC_ROUTINE, -1, *type); }
FERRY_EXPORT void acc_init_device(int number, int type) noexcept { init(FERRY_ACC_ROUTINE, number, type); }

FERRY_EXPORT void acc_shutdown(int type) noexcept { shutDown(FERRY_ACC_ROUTINE, -1, type); }
FERRY_EXPORT void acc_shutdown_h_(const int *type) noexcept { shutDown(FERRY_ACC_ROUTINE, -1, *type); }
FERRY_EXPORT void acc_shutdown_device(int number, int type) noexcept { shutDown(FERRY_ACC_ROUTINE, number, type); }

FERRY_EXPORT int acc_on_device(int type) noexcept { return runsOn(type); }
FERRY_EXPORT int acc_on_device_h_(const int *type) noexcept { return runsOn(*type); }

FERRY_EXPORT size_t acc_get_property(int number, int type, int property) noexcept {
  return numberProperty(FERRY_ACC_ROUTINE, number, type, property);
}
FERRY_EXPORT size_t acc_get_property_h_(int number, int type, int property) noexcept {
  return numberProperty(FERRY_ACC_ROUTINE, number, type, property);
}
FERRY_EXPORT const char *acc_get_property_string(int number, int type, int property) noexcept {
  return textProperty(FERRY_ACC_ROUTINE, number, type, property);
}
FERRY_EXPORT void acc_get_property_string_h_(int number, int type, int property, char *result, size_t length) noexcept {
  std::memset(result, ' ', length);
  if (const char *text = textProperty(FERRY_ACC_ROUTINE, number, type, property))
    std::string_view(text).copy(result, length);
}

FERRY_EXPORT void *acc_get_current_cuda_device() noexcept {
  return cudaHandle(FERRY_ACC_ROUTINE, [](Accelerator &gpu) { return gpu.device().device.info().interop.device; });
}
FERRY_EXPORT void *acc_get_current_cuda_context() noexcept {
  return cudaHandle(FERRY_ACC_ROUTINE, [](Accelerator &gpu) { return gpu.device().device.info().interop.context; });
}
FERRY_EXPORT void *acc_get_cuda_stream(int async) noexcept {
  return cudaHandle(FERRY_ACC_ROUTINE, [&](Accelerator &gpu) {
    return asyncOf(async).isSync() ? nullptr : gpu.queues().nativeHandle(asyncOf(async));
  });
}
// A plugin makes its own streams. libgomp gives this answer for a device that takes none.
FERRY_EXPORT int acc_set_cuda_stream(int /*async*/, void * /*stream*/) noexcept { return -1; }

} // namespace ferry::acc::gcc
