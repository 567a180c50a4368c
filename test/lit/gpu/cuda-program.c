// A program that calls CUDA itself shares memory and a stream with its regions.
// REQUIRES: cuda
// RUN: %cc %s -o %t && %run %t
#include "expect.h"

#include <dlfcn.h>

static void *driver;
// Each of these returns a status.
#define CUDA(name, ...) EXPECT(((int (*)())dlsym(driver, name))(__VA_ARGS__) == 0)

enum { count = 1000 };

static long sumOnDevice(unsigned char *bytes) {
  long sum = 0;
#pragma omp target teams distribute parallel for is_device_ptr(bytes) reduction(+ : sum)
  for (int index = 0; index < count; ++index) sum += bytes[index];
  return sum;
}

int main(void) {
  expectOwnMemory();
  driver = dlopen("libcuda.so.1", RTLD_NOW);
  EXPECT(driver);
  omp_interop_t object = omp_interop_none;
#pragma omp interop init(targetsync : object)
  int status = 0;
  void *stream = omp_get_interop_ptr(object, omp_ipr_targetsync, &status), *primary = NULL;
  CUDA("cuDevicePrimaryCtxRetain", &primary, 0);
  EXPECT(omp_get_interop_ptr(object, omp_ipr_device_context, &status) == primary);

  unsigned char *theirs = NULL, *ours = omp_target_alloc(count, 0);
  CUDA("cuMemAlloc_v2", &theirs, (size_t)count);
  CUDA("cuMemsetD8Async", theirs, 2, (size_t)count, stream);
  CUDA("cuMemsetD8Async", ours, 3, (size_t)count, stream);
#pragma omp interop use(object)
  CUDA("cuCtxSetCurrent", NULL);
  EXPECT(sumOnDevice(theirs) == 2L * count && sumOnDevice(ours) == 3L * count);

#pragma omp interop destroy(object)
  omp_target_free(ours, 0);
  CUDA("cuMemFree_v2", theirs);
  CUDA("cuDevicePrimaryCtxRelease_v2", 0);
}
