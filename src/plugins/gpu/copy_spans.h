#pragma once

#include "gpu/vendor.h"
#include "support/spin_lock.h"

#include <llvm/ADT/STLFunctionalExtras.h>

#include <map>
#include <vector>

namespace ferry::gpu {

// A copy of this size is worth a driver call of its own.
constexpr std::size_t largeCopyBytes = 256 << 10;

// The device memory that the driver has handed out. One transfer must not cross from one allocation into the next.
class AllocationIndex {
public:
  void add(DeviceRange allocation);
  void remove(DeviceAddress begin) noexcept;
  // Empty for memory from elsewhere.
  DeviceRange around(DeviceAddress address) const;

private:
  mutable SpinLock lock_;
  std::map<DeviceAddress, DeviceAddress> beginsByEnd_;
};

// Device memory that one transfer can serve.
struct CopySpan {
  DeviceRange range;
  // Positions in the batch, in the batch's order.
  std::span<const std::size_t> members;
};

// Spans of one size at even distances in one allocation, which one 2-D transfer can serve. Most have one row.
struct SpanColumn {
  const CopySpan *first;
  std::size_t rows = 1, step = 1;

  const CopySpan &operator[](std::size_t row) const { return first[row * step]; }
};

// Groups the copies of a batch into few transfers.
class CopySpans {
public:
  explicit CopySpans(const AllocationIndex &allocations) : allocations_(allocations) {}

  void forEach(const plugin::CopyBatch &batch, llvm::function_ref<void(SpanColumn)> visit);

private:
  void gatherSlack(std::span<const DeviceRange> blocks);
  bool isSlack(DeviceRange gap) const;
  bool inOneAllocation(DeviceRange range);
  void gatherSpans(const plugin::CopyBatch &batch);
  std::size_t countRows(std::span<const CopySpan> spans, std::size_t columns);
  bool mayJoin(DeviceRange span, DeviceRange next, Direction direction);

  const AllocationIndex &allocations_;
  DeviceRange allocation_; // the last one looked up in this batch
  std::vector<std::size_t> order_;
  std::vector<CopySpan> spans_;
  std::vector<DeviceRange> slack_; // sorted, and none touches the next
};

} // namespace ferry::gpu
