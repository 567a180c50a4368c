#include "gpu/gpu_queue.h"

#include "gpu/gpu_module.h"

#include <algorithm>
#include <cstring>

namespace ferry::gpu {
namespace {

// Bounds what a stream has to keep for work in flight.
constexpr size_t mostOperations = 128;

} // namespace

GpuQueue::GpuQueue(GpuDevice &device)
    : device_(device), stream_(device.gpu().createStream()), staging_(device.gpu(), *stream_),
      spans_(device.allocations()) {}

GpuQueue::~GpuQueue() {
  // Only a failure leaves work behind, and its error is already on its way to the caller.
  try {
    if (operations_ > 0) wait();
  } catch (const Error &) {
    forgetWork();
  }
}

// A kernel's fault surfaces in whichever call comes next.
template <class Call> auto GpuQueue::namingKernels(Call call) {
  try {
    return call();
  } catch (const Error &error) {
    std::string message = error.what();
    for (const GpuKernel *kernel : kernels_) message += "\nafter the launch of kernel " + kernel->name;
    throw Error(error.kind(), message);
  }
}

// When a wait fails, the stream's work is lost.
template <class Call> auto GpuQueue::waiting(Call call) {
  try {
    return namingKernels(call);
  } catch (const Error &) {
    forgetWork();
    throw;
  }
}

void GpuQueue::forgetWork() noexcept {
  staging_.abandon();
  operations_ = 0;
  downloading_ = false;
  kernels_.clear();
}

void GpuQueue::wait() {
  if (operations_ == 0 && !handedOut_) return;
  waiting([&] {
    device_.servers().serveUntilIdle(*stream_);
    stream_->wait();
  });
  staging_.finish();
  forgetWork();
}

bool GpuQueue::drained() {
  if (operations_ == 0 && !handedOut_) return true;
  const bool idle = waiting([&] {
    device_.servers().serve(*stream_);
    return stream_->idle();
  });
  // This returns at once, and makes the driver write what kernels have printed.
  if (idle) wait();
  return idle;
}

void *GpuQueue::nativeHandle() {
  handedOut_ = true;
  return stream_->nativeHandle();
}

Stream &GpuQueue::submit() {
  ++operations_;
  return *stream_;
}

HostAddress GpuQueue::stage(size_t bytes) {
  // Waiting for a bank would leave the calls of kernels unanswered.
  if (operations_ >= mostOperations || (staging_.wouldWaitFor(bytes) && device_.servers().any())) wait();
  return staging_.take(bytes);
}

// Staging reads host memory now, ahead of queued work that may write it. No single construct has such work.
void GpuQueue::beginCopies(Direction direction) {
  if (direction == Direction::ToDevice && (downloading_ || !kernels_.empty())) wait();
}

void GpuQueue::copy(const plugin::CopyBatch &batch) {
  beginCopies(batch.direction);
  namingKernels([&] { copyBatch(batch); });
}

void GpuQueue::copyBatch(const plugin::CopyBatch &batch) {
  spans_.forEach(batch, [&](SpanColumn column) {
    if (column.rows > 1 && copyStaged(batch, column)) return;
    for (size_t row = 0; row < column.rows; ++row) copySpan(batch, column[row]);
  });
}

void GpuQueue::copySpan(const plugin::CopyBatch &batch, const CopySpan &span) {
  if (span.members.size() == 1 && copyDirectly(batch.direction, batch.copies[span.members.front()])) return;
  for (DeviceAddress begin = span.range.begin; begin < span.range.end; begin = begin + Staging::largestPiece) {
    const CopySpan window{DeviceRange::of(begin, Staging::largestPiece).intersection(span.range), span.members};
    copyStaged(batch, {&window});
  }
}

bool GpuQueue::copyDirectly(Direction direction, const Copy &copy) {
  if (copy.bytes < largeCopyBytes) return false;
  const HostRange range = HostRange::of(copy.host, copy.bytes);
  const HostAddress reached = device_.gpu().reach(range);
  if (!reached) return false;
  if (operations_ >= mostOperations || staging_.owesDeliveryTo(range)) wait();
  downloading_ |= direction == Direction::ToHost;
  submit().copy(direction, {reached, copy.device, copy.bytes});
  return true;
}

// False if the driver cannot copy the rows at once.
bool GpuQueue::copyStaged(const plugin::CopyBatch &batch, SpanColumn column) {
  const DeviceRange first = column[0].range;
  const size_t pitch = Staging::pitchFor(first.size());
  const HostAddress piece = stage(pitch * column.rows);
  const auto forEachPart = [&](auto visit) {
    for (size_t row = 0; row < column.rows; ++row) {
      const auto [window, members] = column[row];
      for (const size_t member : members) {
        const Copy &copy = batch.copies[member];
        const DeviceRange whole = DeviceRange::of(copy.device, copy.bytes);
        if (!whole.overlaps(window)) continue;
        const DeviceRange part = whole.intersection(window);
        visit(copy.host + (part.begin - whole.begin), piece + row * pitch + (part.begin - window.begin), part.size());
      }
    }
  };

  if (batch.direction == Direction::ToDevice)
    forEachPart([](HostAddress host, HostAddress staged, size_t bytes) { HostCopy{staged, host, bytes}.run(); });
  const Copy firstRow{piece, first.begin, first.size()};
  if (column.rows == 1)
    submit().copy(batch.direction, firstRow);
  else if (!submit().copy2D(batch.direction, {firstRow, column.rows, pitch, column[1].range.begin - first.begin}))
    return false;
  if (batch.direction == Direction::ToHost) {
    downloading_ = true;
    forEachPart(
        [&](HostAddress host, HostAddress staged, size_t bytes) { staging_.deliverLater({host, staged, bytes}); });
  }
  return true;
}

void GpuQueue::copy2D(Direction direction, const Copy2D &copy) {
  if (copy.firstRow.bytes == 0) return;
  beginCopies(direction);
  namingKernels([&] { copyRows(direction, copy); });
}

void GpuQueue::copyRows(Direction direction, const Copy2D &copy) {
  const Copy &first = copy.firstRow;
  const auto rowAt = [&](size_t row) {
    return Copy{first.host + row * copy.hostPitch, first.device + row * copy.devicePitch, first.bytes};
  };

  size_t row = 0;
  if (first.bytes < largeCopyBytes && first.bytes < copy.devicePitch) {
    const size_t rowsPerPiece = Staging::largestPiece / Staging::pitchFor(first.bytes);
    while (row + 1 < copy.rows) {
      const size_t count = std::min(rowsPerPiece, copy.rows - row);
      if (!copyRowsStaged(direction, {rowAt(row), count, copy.hostPitch, copy.devicePitch})) break;
      row += count;
    }
  }
  constexpr size_t rowsPerBatch = 4096;
  while (row < copy.rows) {
    rows_.clear();
    while (row < copy.rows && rows_.size() < rowsPerBatch) rows_.push_back(rowAt(row++));
    copyBatch({direction, rows_, {}});
  }
}

bool GpuQueue::copyRowsStaged(Direction direction, const Copy2D &copy) {
  const Copy &first = copy.firstRow;
  const size_t pitch = Staging::pitchFor(first.bytes);
  const HostAddress piece = stage(pitch * copy.rows);
  if (direction == Direction::ToDevice)
    HostCopy{piece, first.host, first.bytes, copy.rows, pitch, copy.hostPitch}.run();
  if (!submit().copy2D(direction, {{piece, first.device, first.bytes}, copy.rows, pitch, copy.devicePitch}))
    return false;
  if (direction == Direction::ToHost) {
    downloading_ = true;
    staging_.deliverLater({first.host, piece, first.bytes, copy.rows, copy.hostPitch, pitch});
  }
  return true;
}

bool GpuQueue::copyFromDevice(DeviceAddress to, plugin::Device &source, DeviceAddress from, size_t bytes) {
  if (bytes == 0) return true;
  if (operations_ >= mostOperations) wait();
  return submit().copyFromDevice(to, static_cast<GpuDevice &>(source).gpu(), from, bytes);
}

void GpuQueue::fill(DeviceRange range, std::byte value) {
  if (range.empty()) return;
  // A driver may fill inside the call.
  if (operations_ >= mostOperations || !kernels_.empty()) wait();
  const DeviceRange filled = submit().fill(range, value);
  if (filled.empty()) return fillStaged(range, value);
  fillStaged({range.begin, filled.begin}, value);
  fillStaged({filled.end, range.end}, value);
}

void GpuQueue::fillStaged(DeviceRange range, std::byte value) {
  for (DeviceAddress begin = range.begin; begin < range.end; begin = begin + Staging::largestPiece) {
    const size_t bytes = std::min(Staging::largestPiece, range.end - begin);
    const HostAddress piece = stage(bytes);
    std::memset(piece.pointer(), std::to_integer<int>(value), bytes);
    submit().copy(Direction::ToDevice, {piece, begin, bytes});
  }
}

// The kernels of one stream run in turn, so they can share the buffer. Each leaves the counters dirty.
DeviceAddress GpuQueue::prepareReduction(const GpuKernel &kernel, size_t slot) {
  const size_t bytes = size_t{kernel.configuration.reductionRecordBytes} * kernel.configuration.reductionRecords;
  if (bytes == 0) return {};
  if (slot != 0)
    fail(Error::Kind::Unavailable,
         "kernel {} reduces across teams with a device runtime newer than LLVM 22's\nbuild it with LLVM 19 to 22",
         kernel.name);
  constexpr size_t bufferOffset = 256;
  if (reductionMemory_.size() < bufferOffset + bytes) {
    if (!kernels_.empty()) wait();
    reductionMemory_ = Allocation(device_.gpu(), bufferOffset + bytes, MemoryKind::Device, "a reduction's buffer");
  }
  const LaunchEnvironment environment{.reductionBuffer = reductionMemory_.address() + bufferOffset};
  const Copy copy{HostAddress(&environment), reductionMemory_.address(), sizeof environment};
  copyBatch({Direction::ToDevice, {&copy, 1}, {}});
  return reductionMemory_.address();
}

void GpuQueue::launch(const plugin::Launch &launch) {
  const auto &kernel = static_cast<const GpuKernel &>(*launch.kernel);
  const Traits &traits = device_.gpu().traits();
  const std::uint32_t sharedBytes = std::max(launch.dynamicSharedBytes, device_.settings().dynamicSharedBytes);
  if (size_t{sharedBytes} + kernel.function->staticSharedBytes > traits.maxSharedBytes)
    fail(
        Error::Kind::Program,
        "kernel {} needs more shared memory than the {} bytes that a team can have\n"
        "it has {} bytes of its own and asks for {} more; lower ompx_dyn_cgroup_mem or LIBOMPTARGET_SHARED_MEMORY_SIZE",
        kernel.name, traits.maxSharedBytes, kernel.function->staticSharedBytes, sharedBytes);

  // The kernel may read host memory that an earlier copy has yet to reach.
  if (operations_ >= mostOperations || staging_.owesDeliveries()) wait();
  arguments_.assign(launch.arguments.begin(), launch.arguments.end());
  if (launch.environmentSlot < arguments_.size())
    arguments_[launch.environmentSlot] = prepareReduction(kernel, launch.environmentSlot).bits();
  try {
    submit().launch(*kernel.function, device_.geometry(launch), sharedBytes, arguments_);
  } catch (const Error &error) {
    fail(error.kind(), "{}\nwhile launching kernel {}", error.what(), kernel.name);
  }
  if (!std::ranges::contains(kernels_, &kernel)) kernels_.push_back(&kernel);
  // Another thread might enter such a call holding a lock that this one needs before it can wait and serve.
  if (kernel.callsHost && traits.callsWaitForKernels) wait();
}

} // namespace ferry::gpu
