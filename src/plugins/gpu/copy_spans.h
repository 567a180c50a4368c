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

// Groups the copies of a batch into spans of device memory that one transfer can serve.
class CopySpans {
public:
  // `members` are positions in the batch, in the batch's order.
  using Visit = llvm::function_ref<void(DeviceRange span, std::span<const std::size_t> members)>;

  explicit CopySpans(const AllocationIndex &allocations) : allocations_(allocations) {}

  void forEach(const plugin::CopyBatch &batch, Visit visit);

private:
  void gatherSlack(std::span<const DeviceRange> blocks);
  bool isSlack(DeviceRange gap) const;
  bool mayJoin(DeviceRange span, DeviceRange next, Direction direction);

  const AllocationIndex &allocations_;
  DeviceRange allocation_; // the last one looked up in this batch
  std::vector<std::size_t> order_;
  std::vector<DeviceRange> slack_; // sorted, and none touches the next
};

} // namespace ferry::gpu
