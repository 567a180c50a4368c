#pragma once

#include "gpu/driver_library.h"

#include <cuda.h>

namespace ferry::cuda {

// The functions of libcuda that Ferry calls, with the types and symbol versions that cuda.h gives them.
class Api {
  gpu::DriverLibrary library_{"the NVIDIA driver", {"libcuda.so.1"}};

public:
  // Calling it throws unless the function succeeds.
  template <class Signature> struct Call : gpu::DriverCall<Signature> {
    Call(const Api &api, const char *name, const char *symbol)
        : gpu::DriverCall<Signature>(api.library_, name, symbol), api(api) {}

    template <class... Arguments> void operator()(Arguments... arguments) const {
      check(this->unchecked(arguments...));
    }
    // False for the one result that is no failure here.
    template <class... Arguments> bool unless(CUresult expected, Arguments... arguments) const {
      const CUresult result = this->unchecked(arguments...);
      if (result != expected) check(result);
      return result != expected;
    }
    void check(CUresult result) const {
      if (result != CUDA_SUCCESS) [[unlikely]]
        api.failIn(this->name, result);
    }

    const Api &api;
  };

  Api() = default;
  Api(const Api &) = delete;

// NOLINTBEGIN(bugprone-macro-parentheses)
#define FERRY_CUDA_CALL(function)                                                                                      \
  Call<decltype(::function)> function { *this, #function, FERRY_SYMBOL_NAME(function) }
  FERRY_CUDA_CALL(cuGetErrorName);
  FERRY_CUDA_CALL(cuGetErrorString);
  FERRY_CUDA_CALL(cuInit);
  FERRY_CUDA_CALL(cuDeviceGetCount);
  FERRY_CUDA_CALL(cuDeviceGet);
  FERRY_CUDA_CALL(cuDeviceGetAttribute);
  FERRY_CUDA_CALL(cuDeviceGetName);
  FERRY_CUDA_CALL(cuDeviceGetUuid);
  FERRY_CUDA_CALL(cuDeviceTotalMem);
  FERRY_CUDA_CALL(cuDeviceCanAccessPeer);
  FERRY_CUDA_CALL(cuDevicePrimaryCtxRetain);
  FERRY_CUDA_CALL(cuDevicePrimaryCtxRelease);
  FERRY_CUDA_CALL(cuCtxSetCurrent);
  FERRY_CUDA_CALL(cuCtxSetLimit);
  FERRY_CUDA_CALL(cuCtxEnablePeerAccess);
  FERRY_CUDA_CALL(cuMemAlloc);
  FERRY_CUDA_CALL(cuMemAllocManaged);
  FERRY_CUDA_CALL(cuMemFree);
  FERRY_CUDA_CALL(cuMemHostAlloc);
  FERRY_CUDA_CALL(cuMemFreeHost);
  FERRY_CUDA_CALL(cuMemHostRegister);
  FERRY_CUDA_CALL(cuMemHostUnregister);
  FERRY_CUDA_CALL(cuMemHostGetDevicePointer);
  FERRY_CUDA_CALL(cuMemcpyHtoDAsync);
  FERRY_CUDA_CALL(cuMemcpyDtoHAsync);
  FERRY_CUDA_CALL(cuMemcpyDtoDAsync);
  FERRY_CUDA_CALL(cuMemcpyPeerAsync);
  FERRY_CUDA_CALL(cuMemcpy2DAsync);
  FERRY_CUDA_CALL(cuMemsetD8Async);
  FERRY_CUDA_CALL(cuModuleLoadData);
  FERRY_CUDA_CALL(cuModuleUnload);
  FERRY_CUDA_CALL(cuModuleGetFunction);
  FERRY_CUDA_CALL(cuModuleGetGlobal);
  FERRY_CUDA_CALL(cuFuncGetAttribute);
  FERRY_CUDA_CALL(cuFuncSetAttribute);
  FERRY_CUDA_CALL(cuLaunchKernel);
  FERRY_CUDA_CALL(cuStreamCreate);
  FERRY_CUDA_CALL(cuStreamDestroy);
  FERRY_CUDA_CALL(cuStreamSynchronize);
  FERRY_CUDA_CALL(cuStreamQuery);
  FERRY_CUDA_CALL(cuEventCreate);
  FERRY_CUDA_CALL(cuEventDestroy);
  FERRY_CUDA_CALL(cuEventRecord);
  FERRY_CUDA_CALL(cuEventSynchronize);
#undef FERRY_CUDA_CALL
  // NOLINTEND(bugprone-macro-parentheses)

  int attribute(CUdevice_attribute which, CUdevice device) const;

private:
  [[noreturn]] void failIn(const char *call, CUresult result) const;
};

} // namespace ferry::cuda
