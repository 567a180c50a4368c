#include "cuda/cuda_gpu.h"

#include "cuda/cuda_program.h"
#include "cuda/cuda_stream.h"
#include "support/fail.h"

namespace ferry::cuda {
namespace {

using gpu::MemoryKind;

// In the form that nvidia-smi prints and CUDA_VISIBLE_DEVICES takes.
std::string describeUuid(const CUuuid &uuid) {
  std::string text = "GPU";
  for (size_t index = 0; index < sizeof uuid.bytes; ++index) {
    const bool startsGroup = index == 0 || index == 4 || index == 6 || index == 8 || index == 10;
    text += fmt::format("{}{:02x}", startsGroup ? "-" : "", static_cast<unsigned char>(uuid.bytes[index]));
  }
  return text;
}

void setLimit(const Context &context, CUlimit limit, std::optional<size_t> bytes, const char *variable) {
  try {
    if (bytes) context.enter().cuCtxSetLimit(limit, *bytes);
  } catch (const Error &error) {
    fail(error.kind(), "{}\n{} asks for {} bytes", error.what(), variable, *bytes);
  }
}

} // namespace

CudaGpu::CudaGpu(const Api &api, CUdevice device, unsigned capability, Registrations &registrations,
                 const gpu::Settings &settings)
    : context_(api, device), registrations_(registrations) {
  describe(capability);
  setLimit(context_, CU_LIMIT_STACK_SIZE, settings.stackBytes, "LIBOMPTARGET_STACK_SIZE");
  setLimit(context_, CU_LIMIT_MALLOC_HEAP_SIZE, settings.heapBytes, "LIBOMPTARGET_HEAP_SIZE");
}

void CudaGpu::describe(unsigned capability) {
  const Api &api = context_.api();
  const CUdevice device = context_.device();
  const auto attribute = [&](CUdevice_attribute which) {
    return static_cast<std::uint32_t>(api.attribute(which, device));
  };

  std::array<char, 256> name{};
  api.cuDeviceGetName(name.data(), static_cast<int>(name.size() - 1), device);
  CUuuid uuid{};
  api.cuDeviceGetUuid(&uuid, device);
  size_t memoryBytes = 0;
  api.cuDeviceTotalMem(&memoryBytes, device);
  info_ = {.name = name.data(),
           .architecture = fmt::format("sm_{}", capability),
           .uid = describeUuid(uuid),
           .memoryBytes = memoryBytes,
           .allocationAlignment = 256,
           .reachesHostMemory = attribute(CU_DEVICE_ATTRIBUTE_PAGEABLE_MEMORY_ACCESS) != 0,
           .interop = {.foreignRuntime = 1,
                       .foreignRuntimeName = "cuda",
                       .vendor = 11,
                       .vendorName = "nvidia",
                       .device = reinterpret_cast<void *>(static_cast<std::intptr_t>(device)),
                       .context = context_.handle()}};

  const std::uint32_t warpSize = attribute(CU_DEVICE_ATTRIBUTE_WARP_SIZE);
  traits_ = {.warpSize = warpSize,
             .residentWarps = attribute(CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT) *
                              (attribute(CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_MULTIPROCESSOR) / warpSize),
             .defaultTeams = 3200,
             .maxTeams = attribute(CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_X),
             .defaultThreads = 128,
             .maxSharedBytes = attribute(CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN),
             .clockHertz = 1'000'000'000, // %globaltimer counts nanoseconds
             .constructorKernel = "nvptx$device$init",
             .destructorKernel = "nvptx$device$fini",
             .hasHeap = true,
             .callsWaitForKernels = true,
             .relocatesVariables = true};
  maxPitch_ = attribute(CU_DEVICE_ATTRIBUTE_MAX_PITCH);
}

DeviceAddress CudaGpu::allocate(size_t bytes, MemoryKind kind) {
  constexpr CUresult full = CUDA_ERROR_OUT_OF_MEMORY;
  const Api &api = context_.enter();
  if (kind == MemoryKind::PinnedHost) {
    void *pointer = nullptr;
    const unsigned flags = CU_MEMHOSTALLOC_PORTABLE | CU_MEMHOSTALLOC_DEVICEMAP;
    return DeviceAddress(api.cuMemHostAlloc.unless(full, &pointer, bytes, flags) ? pointer : nullptr);
  }
  CUdeviceptr address = 0;
  const bool done = kind == MemoryKind::Shared
                        ? api.cuMemAllocManaged.unless(full, &address, bytes, CU_MEM_ATTACH_GLOBAL)
                        : api.cuMemAlloc.unless(full, &address, bytes);
  return DeviceAddress(done ? address : 0);
}

void CudaGpu::release(DeviceAddress allocation, MemoryKind kind) noexcept {
  const Api &api = context_.enterUnchecked();
  if (kind == MemoryKind::PinnedHost)
    api.cuMemFreeHost.unchecked(allocation.pointer());
  else
    api.cuMemFree.unchecked(allocation.bits());
}

DeviceAddress CudaGpu::pin(HostRange range) {
  const Api &api = context_.enter();
  const std::lock_guard guard(registrations_.lock);
  // What the program has registered itself is not Ferry's to release.
  const bool registered =
      api.cuMemHostRegister.unless(CUDA_ERROR_HOST_MEMORY_ALREADY_REGISTERED, range.begin.pointer(), range.size(),
                                   CU_MEMHOSTREGISTER_PORTABLE | CU_MEMHOSTREGISTER_DEVICEMAP);
  CUdeviceptr address = 0;
  const CUresult result = api.cuMemHostGetDevicePointer.unchecked(&address, range.begin.pointer(), 0);
  if (result != CUDA_SUCCESS && registered) api.cuMemHostUnregister.unchecked(range.begin.pointer());
  api.cuMemHostGetDevicePointer.check(result);
  if (registered || registrations_.pins.contains(range.begin)) ++registrations_.pins[range.begin];
  return DeviceAddress(address);
}

void CudaGpu::unpin(HostRange range) {
  const std::lock_guard guard(registrations_.lock);
  const auto found = registrations_.pins.find(range.begin);
  if (found == registrations_.pins.end() || --found->second > 0) return;
  registrations_.pins.erase(found);
  context_.enterUnchecked().cuMemHostUnregister(range.begin.pointer());
}

std::unique_ptr<gpu::Stream> CudaGpu::createStream() { return std::make_unique<CudaStream>(*this); }

std::unique_ptr<gpu::Program> CudaGpu::load(gpu::Image image) { return std::make_unique<CudaProgram>(context_, image); }

void CudaGpu::connectTo(const CudaGpu &peer) {
  const std::lock_guard guard(peersLock_);
  if (peersTried_.contains(peer.context_.device())) return;
  const Api &api = context_.enter();
  int possible = 0;
  api.cuDeviceCanAccessPeer(&possible, context_.device(), peer.context_.device());
  if (possible) {
    const CUresult result = api.cuCtxEnablePeerAccess.unchecked(peer.context_.handle(), 0);
    if (result != CUDA_ERROR_PEER_ACCESS_ALREADY_ENABLED && result != CUDA_ERROR_TOO_MANY_PEERS)
      api.cuCtxEnablePeerAccess.check(result);
  }
  peersTried_.insert(peer.context_.device());
}

} // namespace ferry::cuda
