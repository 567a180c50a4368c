#include "cuda/cuda_stream.h"

#include "cuda/cuda_program.h"

namespace ferry::cuda {

using gpu::Direction;

// It does not wait for the default stream, on which other libraries work.
CudaStream::CudaStream(CudaGpu &gpu) : gpu_(gpu), context_(gpu.context()) {
  context_.enter().cuStreamCreate(&stream_, CU_STREAM_NON_BLOCKING);
}

CudaStream::~CudaStream() {
  const Api &api = context_.enterUnchecked();
  for (CUevent event : events_)
    if (event) api.cuEventDestroy.unchecked(event);
  api.cuStreamDestroy.unchecked(stream_);
}

void CudaStream::copy(Direction direction, const gpu::Copy &copy) {
  if (direction == Direction::ToDevice)
    context_.enter().cuMemcpyHtoDAsync(copy.device.bits(), copy.host.pointer(), copy.bytes, stream_);
  else
    context_.enter().cuMemcpyDtoHAsync(copy.host.pointer(), copy.device.bits(), copy.bytes, stream_);
}

bool CudaStream::copy2D(Direction direction, const gpu::Copy2D &copy) {
  if (std::max(copy.hostPitch, copy.devicePitch) > gpu_.maxPitch()) return false;
  const gpu::Copy &first = copy.firstRow;
  const CUDA_MEMCPY2D toDevice{.srcMemoryType = CU_MEMORYTYPE_HOST,
                               .srcHost = first.host.pointer(),
                               .srcPitch = copy.hostPitch,
                               .dstMemoryType = CU_MEMORYTYPE_DEVICE,
                               .dstDevice = first.device.bits(),
                               .dstPitch = copy.devicePitch,
                               .WidthInBytes = first.bytes,
                               .Height = copy.rows};
  const CUDA_MEMCPY2D toHost{.srcMemoryType = CU_MEMORYTYPE_DEVICE,
                             .srcDevice = first.device.bits(),
                             .srcPitch = copy.devicePitch,
                             .dstMemoryType = CU_MEMORYTYPE_HOST,
                             .dstHost = first.host.pointer(),
                             .dstPitch = copy.hostPitch,
                             .WidthInBytes = first.bytes,
                             .Height = copy.rows};
  // Some drivers refuse a last row that has less than a whole pitch of its allocation ahead of it.
  return context_.enter().cuMemcpy2DAsync.unless(CUDA_ERROR_INVALID_VALUE,
                                                 direction == Direction::ToDevice ? &toDevice : &toHost, stream_);
}

bool CudaStream::copyFromDevice(DeviceAddress to, gpu::Gpu &source, DeviceAddress from, size_t bytes) {
  const auto &peer = static_cast<const CudaGpu &>(source);
  if (peer.context().handle() == context_.handle()) {
    context_.enter().cuMemcpyDtoDAsync(to.bits(), from.bits(), bytes, stream_);
  } else {
    gpu_.connectTo(peer);
    context_.enter().cuMemcpyPeerAsync(to.bits(), context_.handle(), from.bits(), peer.context().handle(), bytes,
                                       stream_);
  }
  return true;
}

DeviceRange CudaStream::fill(DeviceRange range, std::byte value) {
  context_.enter().cuMemsetD8Async(range.begin.bits(), std::to_integer<unsigned char>(value), range.size(), stream_);
  return range;
}

void CudaStream::launch(gpu::Function &function, const gpu::Geometry &geometry, std::uint32_t dynamicSharedBytes,
                        std::span<const std::uintptr_t> arguments) {
  auto &kernel = static_cast<CudaFunction &>(function);
  const Api &api = context_.enter();
  kernel.allowDynamicShared(api, dynamicSharedBytes);
  parameters_.clear();
  for (const std::uintptr_t &argument : arguments) parameters_.push_back(const_cast<std::uintptr_t *>(&argument));
  const auto &[teams, threads, mode] = geometry;
  api.cuLaunchKernel(kernel.handle(), teams[0], teams[1], teams[2], threads[0], threads[1], threads[2],
                     dynamicSharedBytes, stream_, arguments.empty() ? nullptr : parameters_.data(), nullptr);
}

void CudaStream::mark(gpu::Fence fence) {
  const Api &api = context_.enter();
  CUevent &event = events_[static_cast<size_t>(fence)];
  if (!event) {
    CUevent created = nullptr;
    api.cuEventCreate(&created, CU_EVENT_DISABLE_TIMING);
    event = created;
  }
  api.cuEventRecord(event, stream_);
}

// Events and streams know their context.
void CudaStream::await(gpu::Fence fence) { context_.api().cuEventSynchronize(events_[static_cast<size_t>(fence)]); }

void CudaStream::wait() { context_.api().cuStreamSynchronize(stream_); }

bool CudaStream::idle() { return context_.api().cuStreamQuery.unless(CUDA_ERROR_NOT_READY, stream_); }

} // namespace ferry::cuda
