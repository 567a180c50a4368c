#include "cuda/driver.h"

#include <cstdio>
#include <cstdlib>
#include <cstring>

namespace fake::cuda {
namespace {

thread_local Context *currentContext = nullptr;

Context &primary(CUdevice device) {
  require(device >= 0 && device < std::ssize(driver().visible), "there is no such device", CUDA_ERROR_INVALID_DEVICE);
  return driver().contexts.at(driver().visible[device]);
}

struct Status {
  CUresult result;
  const char *name, *meaning;
};
constexpr std::array statuses{
    Status{CUDA_ERROR_INVALID_VALUE, "CUDA_ERROR_INVALID_VALUE", "invalid argument"},
    Status{CUDA_ERROR_OUT_OF_MEMORY, "CUDA_ERROR_OUT_OF_MEMORY", "out of memory"},
    Status{CUDA_ERROR_DEINITIALIZED, "CUDA_ERROR_DEINITIALIZED", "driver shutting down"},
    Status{CUDA_ERROR_NO_DEVICE, "CUDA_ERROR_NO_DEVICE", "no CUDA-capable device is detected"},
    Status{CUDA_ERROR_ILLEGAL_ADDRESS, "CUDA_ERROR_ILLEGAL_ADDRESS", "an illegal memory access was encountered"},
    Status{CUDA_ERROR_LAUNCH_FAILED, "CUDA_ERROR_LAUNCH_FAILED", "unspecified launch failure"},
    Status{CUDA_ERROR_UNKNOWN, "CUDA_ERROR_UNKNOWN", "unknown error"}};

CUresult describe(CUresult result, const char *Status::*field, const char **text) {
  *text = nullptr;
  for (const Status &status : statuses)
    if (status.result == result) *text = status.*field;
  return *text ? CUDA_SUCCESS : CUDA_ERROR_INVALID_VALUE;
}

} // namespace

Driver &driver() {
  static auto *const instance = new Driver;
  return *instance;
}

int capability() { return settings().architecture.empty() ? 90 : std::stoi(settings().architecture.substr(3)); }

// Those of an H100.
int attribute(CUdevice_attribute which) {
  switch (which) {
  case CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR: return capability() / 10;
  case CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR: return capability() % 10;
  case CU_DEVICE_ATTRIBUTE_WARP_SIZE: return 32;
  case CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT: return 132;
  case CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_MULTIPROCESSOR: return 2048;
  case CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_X: return 1024;
  case CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_X:
  case CU_DEVICE_ATTRIBUTE_MAX_PITCH: return INT32_MAX;
  case CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK: return 48 << 10;
  case CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN: return 227 << 10;
  case CU_DEVICE_ATTRIBUTE_PAGEABLE_MEMORY_ACCESS: return 0;
  default: throw Misuse{"the fake does not know device attribute " + std::to_string(which), 0};
  }
}

Context &contextOf(CUcontext handle) {
  for (Context &context : driver().contexts)
    if (bits(&context) == bits(handle) && context.retained > 0) return context;
  throw Misuse{"there is no such context", CUDA_ERROR_INVALID_CONTEXT};
}

Context &current() {
  require(currentContext && currentContext->retained > 0, "the thread has no context", CUDA_ERROR_INVALID_CONTEXT);
  return *currentContext;
}

} // namespace fake::cuda

using namespace fake;
using namespace fake::cuda;

CUresult cuGetErrorName(CUresult error, const char **text) { return describe(error, &Status::name, text); }
CUresult cuGetErrorString(CUresult error, const char **text) { return describe(error, &Status::meaning, text); }

CUresult cuInit(unsigned flags) {
  return enter(__func__, CUDA_ERROR_INVALID_VALUE, [&] {
    require(flags == 0, "the flags must be zero");
    if (stepFails("cuInit")) return CUDA_ERROR_UNKNOWN;
    driver().visible = visibleGpus("CUDA_VISIBLE_DEVICES");
    if (driver().visible.empty()) return CUDA_ERROR_NO_DEVICE;
    // Exit handlers that were registered before this one find the driver gone.
    if (!driver().initialised) std::atexit([] { driver().shutDown = true; });
    driver().initialised = true;
    return CUDA_SUCCESS;
  });
}

CUresult cuDeviceGetCount(int *count) {
  return call(__func__, [&] { *count = static_cast<int>(driver().visible.size()); });
}

CUresult cuDeviceGet(CUdevice *device, int ordinal) {
  return call(__func__, [&] { primary(*device = ordinal); });
}

CUresult cuDeviceGetAttribute(int *value, CUdevice_attribute which, CUdevice device) {
  return call(__func__, [&] { primary(device), *value = attribute(which); });
}

CUresult cuDeviceGetName(char *name, int length, CUdevice device) {
  return call(__func__, [&] { primary(device), std::snprintf(name, length, "Fake GPU %d", driver().visible[device]); });
}

// CUDA 13 turns the first name into the second.
#undef cuDeviceGetUuid
extern "C" CUresult cuDeviceGetUuid(CUuuid *uuid, CUdevice device) {
  return call(__func__, [&] { primary(device), std::memset(uuid, 0xf0 + driver().visible[device], sizeof *uuid); });
}

CUresult cuDeviceGetUuid_v2(CUuuid *uuid, CUdevice device) { return cuDeviceGetUuid(uuid, device); }

CUresult cuDeviceTotalMem(size_t *bytes, CUdevice device) {
  return call(__func__, [&] { primary(device), *bytes = settings().memoryBytes; });
}

CUresult cuDeviceCanAccessPeer(int *possible, CUdevice device, CUdevice peer) {
  return call(__func__, [&] { *possible = &primary(device) != &primary(peer) && settings().peerAccess; });
}

CUresult cuDevicePrimaryCtxRetain(CUcontext *handle, CUdevice device) {
  return call(__func__, [&] {
    Context &context = primary(device);
    if (context.retained == 0) context = {.gpu = driver().visible[device]};
    ++context.retained;
    countResource("context", 1);
    *handle = handleOf<CUcontext>(bits(&context));
  });
}

CUresult cuDevicePrimaryCtxRelease(CUdevice device) {
  return releasingCall(__func__, [&] {
    require(primary(device).retained > 0, "the context is not retained", CUDA_ERROR_INVALID_CONTEXT);
    --primary(device).retained;
    countResource("context", -1);
  });
}

CUresult cuDevicePrimaryCtxGetState(CUdevice device, unsigned *flags, int *active) {
  return call(__func__, [&] { *flags = 0, *active = primary(device).retained > 0; });
}

CUresult cuDevicePrimaryCtxSetFlags(CUdevice device, unsigned) {
  return call(__func__, [&] { primary(device); });
}

// With a valid context this cannot fail half-way, so it takes effect even when it is made to.
CUresult cuCtxSetCurrent(CUcontext handle) {
  return releasingCall(__func__, [&] { currentContext = handle ? &contextOf(handle) : nullptr; });
}

CUresult cuCtxGetLimit(size_t *value, CUlimit limit) {
  return callInContext(__func__,
                       [&] { *value = limit == CU_LIMIT_STACK_SIZE ? current().stackBytes : current().heapBytes; });
}

CUresult cuCtxSetLimit(CUlimit limit, size_t value) {
  return callInContext(__func__, [&] {
    require(limit == CU_LIMIT_STACK_SIZE || limit == CU_LIMIT_MALLOC_HEAP_SIZE, "the fake does not know the limit");
    require(limit == CU_LIMIT_STACK_SIZE || !current().launched, "the heap is sized after a launch");
    if (limit == CU_LIMIT_STACK_SIZE && value > 512 << 10) return CUDA_ERROR_INVALID_VALUE;
    (limit == CU_LIMIT_STACK_SIZE ? current().stackBytes : current().heapBytes) = value;
    return CUDA_SUCCESS;
  });
}

CUresult cuCtxEnablePeerAccess(CUcontext peer, unsigned flags) {
  return callInContext(__func__, [&] {
    require(flags == 0, "the flags must be zero");
    require(&contextOf(peer) != &current(), "a context is not its own peer", CUDA_ERROR_INVALID_CONTEXT);
    require(settings().peerAccess, "the devices are no peers", CUDA_ERROR_PEER_ACCESS_UNSUPPORTED);
    return current().peers.insert(contextOf(peer).gpu).second ? CUDA_SUCCESS : CUDA_ERROR_PEER_ACCESS_ALREADY_ENABLED;
  });
}
