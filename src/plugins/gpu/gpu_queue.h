#pragma once

#include "gpu/gpu_device.h"
#include "gpu/staging.h"

#include <llvm/ADT/SmallVector.h>

namespace ferry::gpu {

struct GpuKernel;

// Turns a construct's work into as few calls on a stream as it can.
class GpuQueue final : public plugin::Queue {
public:
  explicit GpuQueue(GpuDevice &device);
  ~GpuQueue() override;

  void copy(const plugin::CopyBatch &batch) override;
  void copy2D(Direction direction, const Copy2D &copy) override;
  bool copyFromDevice(DeviceAddress to, plugin::Device &source, DeviceAddress from, std::size_t bytes) override;
  void fill(DeviceRange range, std::byte value) override;
  void launch(const plugin::Launch &launch) override;

  void wait() override;
  bool drained() override;
  void *nativeHandle() override;

private:
  Stream &submit();
  HostAddress stage(std::size_t bytes);
  void beginCopies(Direction direction);
  void copyBatch(const plugin::CopyBatch &batch);
  bool copyDirectly(Direction direction, const Copy &copy);
  void copySpan(const plugin::CopyBatch &batch, const CopySpan &span);
  bool copyStaged(const plugin::CopyBatch &batch, SpanColumn column);
  void copyRows(Direction direction, const Copy2D &copy);
  bool copyRowsStaged(Direction direction, const Copy2D &copy);
  void fillStaged(DeviceRange range, std::byte value);
  DeviceAddress prepareReduction(const GpuKernel &kernel, std::size_t slot);
  template <class Call> auto namingKernels(Call call);
  template <class Call> auto waiting(Call call);
  void forgetWork() noexcept;

  GpuDevice &device_;
  std::unique_ptr<Stream> stream_;
  Staging staging_;
  CopySpans spans_;
  Allocation reductionMemory_;
  std::vector<std::uintptr_t> arguments_;
  std::vector<Copy> rows_;

  // What has been submitted since the stream was last known to be idle.
  std::size_t operations_ = 0;
  bool downloading_ = false;
  llvm::SmallVector<const GpuKernel *, 2> kernels_;
  // The program has the stream's handle, and may add work unseen.
  bool handedOut_ = false;
};

} // namespace ferry::gpu
