// The further names that LLVM's runtime looks up, so that its calls can be counted on the same fake.
// This file does without cuda.h, which would add a version to each.
#include "machine/machine.h"

namespace {

int unsupported(const char *name) {
  constexpr int notSupported = 801;
  return fake::enter(name, notSupported, []() -> int { throw fake::Misuse{"the fake lacks this call", 0}; });
}

} // namespace

#define UNSUPPORTED(name)                                                                                              \
  int name() { return unsupported(#name); }

extern "C" {

int cuEventDestroy_v2(void *event);
int cuEventDestroy(void *event) { return cuEventDestroy_v2(event); }

UNSUPPORTED(cuCtxGetDevice)
UNSUPPORTED(cuDriverGetVersion)
UNSUPPORTED(cuEventQuery)
UNSUPPORTED(cuMemAllocAsync)
UNSUPPORTED(cuMemFreeAsync)
UNSUPPORTED(cuMemcpyDtoH_v2)
UNSUPPORTED(cuMemcpyHtoD_v2)
UNSUPPORTED(cuMemsetD16Async)
UNSUPPORTED(cuMemsetD32Async)
UNSUPPORTED(cuMemsetD2D8Async)
UNSUPPORTED(cuMemsetD2D16Async)
UNSUPPORTED(cuMemsetD2D32Async)
UNSUPPORTED(cuOccupancyMaxPotentialBlockSize)
UNSUPPORTED(cuStreamAddCallback)

int cuMemHostAlloc(void **pointer, size_t bytes, unsigned flags);
int cuMemAllocHost_v2(void **pointer, size_t bytes) { return cuMemHostAlloc(pointer, bytes, 0); }
}
