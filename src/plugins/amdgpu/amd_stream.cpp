#include "amdgpu/amd_stream.h"

#include "amdgpu/amd_program.h"
#include "support/fail.h"

#include <cstring>
#include <utility>

namespace ferry::amdgpu {

using gpu::Direction;

AmdStream::~AmdStream() {
  for (const DeviceRange block : argumentBlocks_) gpu_.release(block.begin, gpu::MemoryKind::PinnedHost);
}

AqlQueue &AmdStream::queue() {
  if (!queue_) queue_ = &gpu_.nextQueue();
  return *queue_;
}

// Each agent that is named must reach both buffers, which a CPU seldom does.
void AmdStream::enqueueCopy(void *to, const void *from, hsa_agent_t sourceAgent, size_t bytes) {
  chain_.append([&](const hsa_signal_t *previous, hsa_signal_t own) {
    api_.hsa_amd_memory_async_copy(to, gpu_.agent(), from, sourceAgent, bytes, previous ? 1 : 0, previous, own);
    return true;
  });
}

void AmdStream::copy(Direction direction, const gpu::Copy &copy) {
  if (direction == Direction::ToDevice)
    enqueueCopy(copy.device.pointer(), copy.host.pointer(), gpu_.agent(), copy.bytes);
  else
    enqueueCopy(copy.host.pointer(), copy.device.pointer(), gpu_.agent(), copy.bytes);
}

bool AmdStream::copy2D(Direction direction, const gpu::Copy2D &copy) {
  struct Side {
    hsa_pitched_ptr_t rows;
    hsa_dim3_t offset;
  };
  const gpu::Copy &first = copy.firstRow;
  // The engine takes bases and pitches in whole words.
  const auto sideOf = [&](std::uintptr_t address, size_t pitch) -> std::optional<Side> {
    const std::uint32_t skew = address % 4;
    if (pitch % 4 != 0 || skew + first.bytes > pitch || pitch > UINT32_MAX) return std::nullopt;
    return Side{{reinterpret_cast<void *>(address - skew), pitch, 0}, {skew, 0, 0}};
  };
  auto to = sideOf(first.device.bits(), copy.devicePitch), from = sideOf(first.host.bits(), copy.hostPitch);
  if (!to || !from || copy.rows > UINT32_MAX) return false;
  if (direction == Direction::ToHost) std::swap(to, from);

  const hsa_dim3_t extent{static_cast<std::uint32_t>(first.bytes), static_cast<std::uint32_t>(copy.rows), 1};
  return chain_.append([&](const hsa_signal_t *previous, hsa_signal_t own) {
    const hsa_status_t status = api_.hsa_amd_memory_async_copy_rect.unchecked(
        &to->rows, &to->offset, &from->rows, &from->offset, &extent, gpu_.agent(),
        direction == Direction::ToDevice ? hsaHostToDevice : hsaDeviceToHost, previous ? 1 : 0, previous, own);
    // The answers of a GPU whose copy engines are switched off, or too old.
    if (status == HSA_STATUS_ERROR_OUT_OF_RESOURCES || status == HSA_STATUS_ERROR_INVALID_AGENT) return false;
    api_.hsa_amd_memory_async_copy_rect.check(status);
    return true;
  });
}

bool AmdStream::copyFromDevice(DeviceAddress to, gpu::Gpu &source, DeviceAddress from, size_t bytes) {
  const auto &peer = static_cast<const AmdGpu &>(source);
  // An image's variables, and memory from other libraries, may be closed to a peer.
  if (&peer != &gpu_ && !(peer.sees(to) && gpu_.sees(from))) return false;
  enqueueCopy(to.pointer(), from.pointer(), peer.agent(), bytes);
  return true;
}

// ROCr fills whole words, and has done so when it returns.
DeviceRange AmdStream::fill(DeviceRange range, std::byte value) {
  constexpr size_t worthWaiting = 64 << 10, word = sizeof(std::uint32_t);
  if (range.size() < worthWaiting) return {};
  const DeviceRange words{DeviceAddress((range.begin.bits() + word - 1) & -word),
                          DeviceAddress(range.end.bits() & -word)};
  chain_.await(chain_.length());
  const hsa_status_t status = api_.hsa_amd_memory_fill.unchecked(
      words.begin.pointer(), std::to_integer<std::uint32_t>(value) * 0x01010101, words.size() / word);
  if (status == HSA_STATUS_ERROR_INVALID_ALLOCATION) return {};
  api_.hsa_amd_memory_fill.check(status);
  return words;
}

std::byte *AmdStream::takeArgumentSpace(size_t bytes) {
  constexpr size_t alignment = 64, firstBlock = 16 << 10;
  bytes = (bytes + alignment) & -alignment;
  if (argumentBlocks_.empty() || argumentBlocks_.back().size() - argumentBytesUsed_ < bytes) {
    const size_t size = std::max(bytes, argumentBlocks_.empty() ? firstBlock : 2 * argumentBlocks_.back().size());
    const DeviceAddress block = gpu_.allocateArguments(size);
    if (!block) fail(Error::Kind::OutOfMemory, "there is no room for {} bytes of kernel arguments", size);
    argumentBlocks_.push_back(DeviceRange::of(block, size));
    argumentBytesUsed_ = 0;
  }
  const DeviceAddress space =
      argumentBlocks_.back().begin + std::exchange(argumentBytesUsed_, argumentBytesUsed_ + bytes);
  return static_cast<std::byte *>(space.pointer());
}

void AmdStream::launch(gpu::Function &function, const gpu::Geometry &geometry, std::uint32_t dynamicSharedBytes,
                       std::span<const std::uintptr_t> arguments) {
  const auto &kernel = static_cast<const AmdFunction &>(function);
  const KernelMetadata &metadata = kernel.metadata;
  const auto &[teams, threads, mode] = geometry;
  if (arguments.size() < metadata.arguments.size())
    fail(Error::Kind::Program, "the kernel takes {} arguments and is given {}", metadata.arguments.size(),
         arguments.size());
  for (size_t axis = 0; axis < teams.size(); ++axis)
    if (std::uint64_t{teams[axis]} * threads[axis] > UINT32_MAX)
      fail(Error::Kind::Program, "{} teams of {} threads are too many for an AMD GPU", teams[axis], threads[axis]);

  const unsigned dimensions = teams[2] * threads[2] > 1 ? 3 : teams[1] * threads[1] > 1 ? 2 : 1;
  const std::array<std::uint64_t, hiddenCount> hidden{
      teams[0],   teams[1],           teams[2],
      threads[0], threads[1],         threads[2],
      dimensions, dynamicSharedBytes, HostAddress(queue().handle()).bits()};
  std::byte *space = takeArgumentSpace(metadata.argumentBytes);
  std::memset(space, 0, metadata.argumentBytes);
  const auto put = [&](KernelMetadata::Slot slot, std::uint64_t value) {
    std::memcpy(space + slot.offset, &value, slot.bytes);
  };
  for (size_t index = 0; index < metadata.arguments.size(); ++index) put(metadata.arguments[index], arguments[index]);
  for (size_t index = 0; index < hidden.size(); ++index) put(metadata.hidden[index], hidden[index]);

  hsa_kernel_dispatch_packet_t packet{};
  packet.setup = dimensions << HSA_KERNEL_DISPATCH_PACKET_SETUP_DIMENSIONS;
  packet.workgroup_size_x = threads[0];
  packet.workgroup_size_y = threads[1];
  packet.workgroup_size_z = threads[2];
  packet.grid_size_x = teams[0] * threads[0];
  packet.grid_size_y = teams[1] * threads[1];
  packet.grid_size_z = teams[2] * threads[2];
  packet.private_segment_size = std::max(metadata.privateBytes, metadata.dynamicStack ? gpu_.stackBytes() : 0);
  packet.group_segment_size = metadata.sharedBytes + dynamicSharedBytes;
  packet.kernel_object = kernel.descriptor;
  packet.kernarg_address = space;

  if (!std::exchange(hasKernels_, true)) ++gpu_.fault().streamsWithKernels;
  chain_.append([&](const hsa_signal_t *previous, hsa_signal_t own) {
    if (previous) queue_->holdUntil(*previous);
    packet.completion_signal = own;
    queue_->dispatch(packet);
    return true;
  });
}

void *AmdStream::nativeHandle() {
  hsa_queue_t *handle = queue().handle();
  handedOut_ = true;
  return handle;
}

void AmdStream::followForeignPackets() {
  if (!handedOut_ || (followedAt_ > 0 && followedAt_ == chain_.length())) return;
  chain_.append([&](const hsa_signal_t *previous, hsa_signal_t own) {
    if (previous) queue_->holdUntil(*previous);
    queue_->signalWhenIdle(own);
    return true;
  });
  followedAt_ = chain_.length();
}

void AmdStream::wait() {
  chain_.await(chain_.length());
  const size_t ownLength = chain_.length();
  followForeignPackets();
  if (chain_.length() > ownLength) chain_.await(chain_.length());
  chain_.restart();
  fences_ = {};
  followedAt_ = 0;
  argumentBytesUsed_ = 0;
  if (std::exchange(hasKernels_, false)) --gpu_.fault().streamsWithKernels;
}

bool AmdStream::idle() {
  followForeignPackets();
  return chain_.finished();
}

} // namespace ferry::amdgpu
