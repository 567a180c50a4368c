#include "cuda/api.h"

#include "support/fail.h"

namespace ferry::cuda {
namespace {

Error::Kind kindOf(CUresult result) {
  switch (result) {
  case CUDA_ERROR_OUT_OF_MEMORY: return Error::Kind::OutOfMemory;
  case CUDA_ERROR_NO_DEVICE:
  case CUDA_ERROR_STUB_LIBRARY:
  case CUDA_ERROR_NO_BINARY_FOR_GPU: return Error::Kind::Unavailable;
  default: return Error::Kind::Driver;
  }
}

const char *adviceFor(CUresult result) {
  switch (result) {
  case CUDA_ERROR_ILLEGAL_ADDRESS:
    return "\nthe usual causes are a pointer to data that is not mapped, and a stack that LIBOMPTARGET_STACK_SIZE must "
           "enlarge";
  case CUDA_ERROR_NO_DEVICE: return "\nthere is no NVIDIA GPU, or CUDA_VISIBLE_DEVICES hides all of them";
  default: return "";
  }
}

} // namespace

int Api::attribute(CUdevice_attribute which, CUdevice device) const {
  int value = 0;
  cuDeviceGetAttribute(&value, which, device);
  return value;
}

void Api::failIn(const char *call, CUresult result) const {
  const char *name = nullptr, *meaning = nullptr;
  cuGetErrorName.unchecked(result, &name);
  cuGetErrorString.unchecked(result, &meaning);
  fail(kindOf(result), "{} failed: {} ({}){}", call, meaning ? meaning : "unknown error",
       name ? name : std::to_string(result), adviceFor(result));
}

} // namespace ferry::cuda
