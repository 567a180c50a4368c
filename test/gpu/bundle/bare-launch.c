// The floor of a construct on an NVIDIA GPU: nanoseconds for a launch and a wait, straight on the driver.
#include <cuda.h>

#include <stdio.h>
#include <stdlib.h>
#include <time.h>

#define CHECK(call) ((call) == CUDA_SUCCESS ? (void)0 : (fprintf(stderr, "%s failed\n", #call), exit(1)))

enum { launches = 5000, rounds = 6, parameterCount = 9 };

static double now(void) {
  struct timespec time;
  clock_gettime(CLOCK_MONOTONIC, &time);
  return 1e9 * time.tv_sec + time.tv_nsec;
}

static CUfunction loadKernel(CUdevice device) {
  int major = 0, minor = 0;
  CHECK(cuDeviceGetAttribute(&major, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR, device));
  CHECK(cuDeviceGetAttribute(&minor, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR, device));
  FILE *file = NULL;
  for (char path[64]; !file && minor >= 0; --minor) {
    snprintf(path, sizeof path, "bench/empty.sm_%d%d", major, minor);
    file = fopen(path, "rb");
  }
  static _Alignas(8) char image[1 << 16];
  if (!file || fread(image, 1, sizeof image, file) == 0)
    fputs("the bundle was built for other GPUs\n", stderr), exit(1);
  fclose(file);
  CUmodule module;
  CUfunction kernel;
  CHECK(cuModuleLoadData(&module, image));
  CHECK(cuModuleGetFunction(&kernel, module, "empty"));
  return kernel;
}

int main(void) {
  CUdevice device;
  CUcontext context;
  CUstream stream;
  CHECK(cuInit(0));
  CHECK(cuDeviceGet(&device, 0));
  CHECK(cuDevicePrimaryCtxRetain(&context, device));
  CHECK(cuCtxSetCurrent(context));
  CHECK(cuStreamCreate(&stream, CU_STREAM_NON_BLOCKING));
  CUfunction kernel = loadKernel(device);

  void *argument = NULL, *parameters[parameterCount];
  for (int index = 0; index < parameterCount; ++index) parameters[index] = &argument;
  double best = 1e300;
  for (int round = 0; round < rounds; ++round) {
    const double start = now();
    for (int launch = 0; launch < launches; ++launch) {
      CHECK(cuLaunchKernel(kernel, 1, 1, 1, 128, 1, 1, 0, stream, parameters, NULL));
      CHECK(cuStreamSynchronize(stream));
    }
    const double took = now() - start;
    if (took < best) best = took;
  }
  printf("bare-launch %.1f\n", best / launches);
}
