#include "cuda/driver.h"

#include <elf.h>

#include <cstring>

using namespace fake;
using namespace fake::cuda;

namespace {

CUresult load(CUmodule *handle, const void *bytes) {
  Image image(bytes, EM_CUDA);
  const int target = std::stoi(image.processor.substr(3));
  require(target / 10 == capability() / 10 && target <= capability(), "the image is for another GPU",
          CUDA_ERROR_NO_BINARY_FOR_GPU);
  Context &context = current();
  *handle =
      handleOf<CUmodule>(driver().modules.add({&context, std::make_shared<LoadedCode>(std::move(image), context.gpu)}));
  return CUDA_SUCCESS;
}

Module &currentModule(CUmodule handle) {
  Module &module = driver().modules[bits(handle)];
  require(module.context == &current(), "the module is another context's", CUDA_ERROR_INVALID_CONTEXT);
  return module;
}

std::vector<std::uintptr_t> readArguments(size_t count, void **parameters, void **extra) {
  require(!parameters || !extra, "parameters are given in both ways");
  require(count == 0 || parameters || extra, "the kernel's parameters are missing");
  const std::uintptr_t *buffer = nullptr;
  for (; extra && *extra != CU_LAUNCH_PARAM_END; extra += 2) {
    if (*extra == CU_LAUNCH_PARAM_BUFFER_POINTER) buffer = static_cast<std::uintptr_t *>(extra[1]);
    if (*extra == CU_LAUNCH_PARAM_BUFFER_SIZE)
      require(*static_cast<size_t *>(extra[1]) == count * sizeof *buffer, "the parameters have another size");
  }
  std::vector<std::uintptr_t> arguments(count);
  for (size_t index = 0; index < count; ++index)
    std::memcpy(&arguments[index], parameters ? parameters[index] : buffer + index, sizeof *buffer);
  return arguments;
}

} // namespace

CUresult cuModuleLoadData(CUmodule *handle, const void *image) {
  return callInContext(__func__, [&] { return load(handle, image); });
}

CUresult cuModuleLoadDataEx(CUmodule *handle, const void *image, unsigned, CUjit_option *, void **) {
  return callInContext(__func__, [&] { return load(handle, image); });
}

CUresult cuModuleUnload(CUmodule handle) {
  return releasingCall(__func__, [&] {
    const Module module = currentModule(handle);
    for (const auto &[name, function] : module.functions) driver().functions.remove(function);
    driver().modules.remove(bits(handle));
    module.code->unload();
  });
}

CUresult cuModuleGetFunction(CUfunction *handle, CUmodule moduleHandle, const char *name) {
  return callInContext(__func__, [&] {
    Module &module = currentModule(moduleHandle);
    const auto kernel = module.code->image().kernels.find(name);
    if (kernel == module.code->image().kernels.end()) return CUDA_ERROR_NOT_FOUND;
    std::uint64_t &function = module.functions[name];
    const size_t limit = attribute(CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK) - kernel->second.staticSharedBytes;
    if (!function) function = driver().functions.add({module.context, module.code, name, kernel->second, limit});
    *handle = handleOf<CUfunction>(function);
    return CUDA_SUCCESS;
  });
}

CUresult cuModuleGetGlobal(CUdeviceptr *address, size_t *bytes, CUmodule handle, const char *name) {
  return callInContext(__func__, [&] {
    const Region *variable = currentModule(handle).code->variable(name);
    if (!variable) return CUDA_ERROR_NOT_FOUND;
    *address = variable->begin;
    *bytes = variable->bytes;
    return CUDA_SUCCESS;
  });
}

CUresult cuFuncGetAttribute(int *value, CUfunction_attribute which, CUfunction handle) {
  return callInContext(__func__, [&] {
    const Function &function = driver().functions[bits(handle)];
    switch (which) {
    case CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK: *value = static_cast<int>(function.facts.maxThreads); break;
    case CU_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES: *value = static_cast<int>(function.facts.staticSharedBytes); break;
    case CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES: *value = static_cast<int>(function.dynamicSharedLimit); break;
    default: require(false, "the fake does not know the attribute");
    }
  });
}

CUresult cuFuncSetAttribute(CUfunction handle, CUfunction_attribute which, int value) {
  return callInContext(__func__, [&] {
    Function &function = driver().functions[bits(handle)];
    require(which == CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES, "the fake does not know the attribute");
    require(value >= 0 && value + static_cast<int>(function.facts.staticSharedBytes) <=
                              attribute(CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN),
            "no block has that much shared memory");
    function.dynamicSharedLimit = value;
  });
}

extern "C" CUresult cuFuncGetParamInfo(CUfunction handle, size_t index, size_t *offset, size_t *bytes) {
  return callInContext(__func__, [&] {
    if (index >= driver().functions[bits(handle)].facts.arguments) return CUDA_ERROR_INVALID_VALUE;
    *bytes = sizeof(void *);
    *offset = index * *bytes;
    return CUDA_SUCCESS;
  });
}

CUresult cuLaunchKernel(CUfunction handle, unsigned gridX, unsigned gridY, unsigned gridZ, unsigned blockX,
                        unsigned blockY, unsigned blockZ, unsigned sharedBytes, CUstream stream, void **parameters,
                        void **extra) {
  return callInContext(__func__, [&] {
    const Function &function = driver().functions[bits(handle)];
    Context *context = &current();
    require(function.context == context, "the function is another context's", CUDA_ERROR_INVALID_HANDLE);
    require(gridX - 1 < INT32_MAX && gridY - 1 < UINT16_MAX && gridZ - 1 < UINT16_MAX, "the grid is out of range");
    require(std::uint64_t{blockX} * blockY * blockZ - 1 < function.facts.maxThreads && blockZ <= 64,
            "the block is out of range");
    require(sharedBytes <= function.dynamicSharedLimit, "the kernel may not have that much shared memory");
    context->launched = true;
    enqueue(currentStream(stream),
            function.code->launch({function.name,
                                   {gridX, gridY, gridZ},
                                   {blockX, blockY, blockZ},
                                   sharedBytes,
                                   context->stackBytes,
                                   context->heapBytes},
                                  readArguments(function.facts.arguments, parameters, extra), [=] {
                                    context->fault =
                                        settings().traps ? CUDA_ERROR_LAUNCH_FAILED : CUDA_ERROR_ILLEGAL_ADDRESS;
                                  }));
  });
}
