#include "cuda/cuda_program.h"

namespace ferry::cuda {

CudaFunction::CudaFunction(const Api &api, CUfunction handle) : handle_(handle) {
  const auto attribute = [&](CUfunction_attribute which) {
    int value = 0;
    api.cuFuncGetAttribute(&value, which, handle);
    return static_cast<std::uint32_t>(value);
  };
  maxThreads = attribute(CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK);
  staticSharedBytes = attribute(CU_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES);
  dynamicSharedLimit_ = attribute(CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES);
}

void CudaFunction::allowDynamicShared(const Api &api, std::uint32_t bytes) {
  if (bytes <= dynamicSharedLimit_) return;
  const std::lock_guard guard(lock_);
  if (bytes <= dynamicSharedLimit_) return;
  api.cuFuncSetAttribute(handle_, CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES, static_cast<int>(bytes));
  dynamicSharedLimit_ = bytes;
}

CudaProgram::CudaProgram(const Context &context, gpu::Image image)
    : context_(context), image_(image.begin(), image.end()) {
  context.enter().cuModuleLoadData(&module_, image_.data());
}

CudaProgram::~CudaProgram() { context_.enterUnchecked().cuModuleUnload.unchecked(module_); }

std::unique_ptr<gpu::Function> CudaProgram::findFunction(const char *name) {
  CUfunction function = nullptr;
  if (!context_.enter().cuModuleGetFunction.unless(CUDA_ERROR_NOT_FOUND, &function, module_, name)) return nullptr;
  return std::make_unique<CudaFunction>(context_.api(), function);
}

std::optional<DeviceRange> CudaProgram::findVariable(const char *name) {
  CUdeviceptr address = 0;
  size_t bytes = 0;
  if (!context_.enter().cuModuleGetGlobal.unless(CUDA_ERROR_NOT_FOUND, &address, &bytes, module_, name))
    return std::nullopt;
  return DeviceRange::of(DeviceAddress(address), bytes);
}

} // namespace ferry::cuda
