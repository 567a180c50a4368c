#include "cuda/driver.h"

#include <algorithm>
#include <cstring>

using namespace fake;
using namespace fake::cuda;

namespace {

template <class Pointer> CUresult allocateAs(Pointer *result, size_t bytes, Place place) {
  require(bytes > 0, "the size is zero");
  const Region *region = allocate(bytes, place, place == Place::Device ? current().gpu : -1, 256);
  if (!region) return CUDA_ERROR_OUT_OF_MEMORY;
  std::memcpy(result, &region->begin, sizeof *result);
  return CUDA_SUCCESS;
}

void releaseAt(std::uintptr_t address, std::initializer_list<Place> places) {
  current();
  const Region *region = findRegion(address);
  require(region && region->begin == address && std::ranges::count(places, region->place) > 0,
          "the address is not the start of such memory");
  release(*region);
}

// One side of a copy: on a GPU, or on the host if there is none.
struct Side {
  std::uintptr_t address;
  const Context *context;
  size_t pitch = 0;

  // Checked when the copy is queued, and again when it runs.
  std::byte *check(size_t bytes) const {
    const Region *region = findRegion(address, bytes);
    if (context) {
      require(region, "the device range does not lie within one allocation");
      require(!region->onGpu() || region->owner == context->gpu, "the memory is another context's");
    } else {
      require(region ? !region->onGpu() : !findRegion(address), "the host range is device memory, or partly pinned");
    }
    return backDoor(address);
  }
};

void enqueueCopy(CUstream stream, Side to, Side from, size_t bytes, size_t rows = 1) {
  const auto run = [=](bool move) {
    std::byte *target = to.check((rows - 1) * to.pitch + bytes);
    const std::byte *source = from.check((rows - 1) * from.pitch + bytes);
    for (size_t row = 0; move && row < rows; ++row)
      std::memmove(target + row * to.pitch, source + row * from.pitch, bytes);
  };
  Stream &queue = currentStream(stream);
  if (bytes == 0) return;
  run(false);
  const bool pinned[] = {findRegion(to.address) != nullptr, findRegion(from.address) != nullptr};
  enqueue(queue, [=, context = queue.context] {
    if (stepFails("copy")) return context->fault = CUDA_ERROR_UNKNOWN, false;
    require((!pinned[0] || findRegion(to.address)) && (!pinned[1] || findRegion(from.address)),
            "memory was freed while a copy was queued");
    return run(true), true;
  });
}

} // namespace

CUresult cuMemAlloc(CUdeviceptr *address, size_t bytes) {
  return callInContext(__func__, [&] { return allocateAs(address, bytes, Place::Device); });
}

CUresult cuMemAllocManaged(CUdeviceptr *address, size_t bytes, unsigned flags) {
  return callInContext(__func__, [&] {
    require(flags == CU_MEM_ATTACH_GLOBAL, "only globally attached memory serves every stream");
    return allocateAs(address, bytes, Place::Managed);
  });
}

CUresult cuMemHostAlloc(void **pointer, size_t bytes, unsigned flags) {
  return callInContext(__func__, [&] {
    require((flags & ~(CU_MEMHOSTALLOC_PORTABLE | CU_MEMHOSTALLOC_DEVICEMAP)) == 0, "the fake does not know a flag");
    return allocateAs(pointer, bytes, Place::Pinned);
  });
}

CUresult cuMemFree(CUdeviceptr address) {
  return releasingCall(__func__, [&] { releaseAt(address, {Place::Device, Place::Managed}); });
}

CUresult cuMemFreeHost(void *pointer) {
  return releasingCall(__func__, [&] { releaseAt(bits(pointer), {Place::Pinned}); });
}

CUresult cuMemHostRegister(void *pointer, size_t bytes, unsigned flags) {
  return callInContext(__func__, [&] {
    require(pointer && bytes > 0, "the range is empty");
    if (overlapsRegion(bits(pointer), bytes)) return CUDA_ERROR_HOST_MEMORY_ALREADY_REGISTERED;
    adopt(pointer, bytes, Place::Registered, flags & CU_MEMHOSTREGISTER_PORTABLE ? -1 : current().gpu);
    return CUDA_SUCCESS;
  });
}

CUresult cuMemHostUnregister(void *pointer) {
  return releasingCall(__func__, [&] { releaseAt(bits(pointer), {Place::Registered}); });
}

CUresult cuMemHostGetDevicePointer(CUdeviceptr *address, void *pointer, unsigned flags) {
  return callInContext(__func__, [&] {
    require(flags == 0, "the flags must be zero");
    const Region *region = findRegion(bits(pointer));
    if (!region || region->onGpu() || (region->owner >= 0 && region->owner != current().gpu))
      return CUDA_ERROR_INVALID_VALUE;
    *address = bits(pointer);
    return CUDA_SUCCESS;
  });
}

CUresult cuMemcpyHtoDAsync(CUdeviceptr to, const void *from, size_t bytes, CUstream stream) {
  return callInContext(__func__, [&] { enqueueCopy(stream, {to, &current()}, {bits(from), nullptr}, bytes); });
}

CUresult cuMemcpyDtoHAsync(void *to, CUdeviceptr from, size_t bytes, CUstream stream) {
  return callInContext(__func__, [&] { enqueueCopy(stream, {bits(to), nullptr}, {from, &current()}, bytes); });
}

CUresult cuMemcpyDtoDAsync(CUdeviceptr to, CUdeviceptr from, size_t bytes, CUstream stream) {
  return callInContext(__func__, [&] { enqueueCopy(stream, {to, &current()}, {from, &current()}, bytes); });
}

CUresult cuMemcpyPeerAsync(CUdeviceptr to, CUcontext toContext, CUdeviceptr from, CUcontext fromContext, size_t bytes,
                           CUstream stream) {
  return callInContext(
      __func__, [&] { enqueueCopy(stream, {to, &contextOf(toContext)}, {from, &contextOf(fromContext)}, bytes); });
}

CUresult cuMemcpy2DAsync(const CUDA_MEMCPY2D *copy, CUstream stream) {
  return callInContext(__func__, [&] {
    const auto side = [&](CUmemorytype type, const void *host, CUdeviceptr device, size_t x, size_t y, size_t pitch) {
      require(type == CU_MEMORYTYPE_HOST || type == CU_MEMORYTYPE_DEVICE, "the fake does not know the memory type");
      require(pitch >= copy->WidthInBytes + x, "a pitch is less than a row");
      require(pitch <= static_cast<size_t>(attribute(CU_DEVICE_ATTRIBUTE_MAX_PITCH)), "a pitch is beyond the limit");
      const bool onHost = type == CU_MEMORYTYPE_HOST;
      return Side{(onHost ? bits(host) : device) + y * pitch + x, onHost ? nullptr : &current(), pitch};
    };
    require(copy->Height > 0, "there are no rows");
    if (!settings().copyEngines) return CUDA_ERROR_INVALID_VALUE;
    enqueueCopy(
        stream,
        side(copy->dstMemoryType, copy->dstHost, copy->dstDevice, copy->dstXInBytes, copy->dstY, copy->dstPitch),
        side(copy->srcMemoryType, copy->srcHost, copy->srcDevice, copy->srcXInBytes, copy->srcY, copy->srcPitch),
        copy->WidthInBytes, copy->Height);
    return CUDA_SUCCESS;
  });
}

CUresult cuMemsetD8Async(CUdeviceptr address, unsigned char value, size_t bytes, CUstream stream) {
  return callInContext(__func__, [&] {
    const Side side{address, &current()};
    side.check(bytes);
    enqueue(currentStream(stream), [=] { return std::memset(side.check(bytes), value, bytes), true; });
  });
}
