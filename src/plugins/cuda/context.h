#pragma once

#include "cuda/api.h"

namespace ferry::cuda {

// A share in a device's primary context: the one that the CUDA runtime uses, and with it cuBLAS and MPI.
class Context {
public:
  Context(const Api &api, CUdevice device) : api_(api), device_(device) {
    api.cuDevicePrimaryCtxRetain(&handle_, device);
  }
  Context(const Context &) = delete;
  ~Context() { api_.cuDevicePrimaryCtxRelease.unchecked(device_); }

  const Api &api() const { return api_; }
  CUdevice device() const { return device_; }
  CUcontext handle() const { return handle_; }

  // Makes it the thread's context. The program may have chosen another since the last call.
  const Api &enter() const {
    api_.cuCtxSetCurrent(handle_);
    return api_;
  }
  // For clean-up, which goes on whatever fails.
  const Api &enterUnchecked() const noexcept {
    api_.cuCtxSetCurrent.unchecked(handle_);
    return api_;
  }

private:
  const Api &api_;
  CUdevice device_;
  CUcontext handle_ = nullptr;
};

} // namespace ferry::cuda
