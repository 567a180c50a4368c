#include "abi/openacc/common/work.h"

#include "abi/openacc/common/region_scope.h"
#include "support/fail.h"

#include <llvm/ADT/SmallVector.h>

namespace ferry::acc {

using plugin::Direction;

void Work::copy(const plugin::CopyBatch &batch) {
  for (const plugin::Copy &copy : batch.copies) copy2D(batch.direction, {copy, 1, 0, 0});
}

void Work::copy2D(Direction direction, const plugin::Copy2D &copy) {
  const Transfer transfer{direction, copy};
  steps_.emplace_back(transfer);
  if (direction == Direction::ToHost) hostWrites_.push_back(transfer.host());
}

bool Work::copyFromDevice(DeviceAddress to, plugin::Device &source, DeviceAddress from, size_t bytes) {
  steps_.emplace_back(DeviceCopy{to, from, &source, bytes});
  return true;
}

void Work::fill(DeviceRange range, std::byte value) { steps_.emplace_back(Fill{range, value}); }

void Work::launch(const plugin::Launch &launch) {
  arguments_.assign(launch.arguments.begin(), launch.arguments.end());
  std::get<plugin::Launch>(steps_.emplace_back(launch)).arguments = arguments_;
}

void Work::capture(Chooses chooses) {
  llvm::SmallVector<Transfer *, 32> chosen;
  size_t bytes = 0;
  for (Step &step : steps_) {
    auto *transfer = std::get_if<Transfer>(&step);
    if (!transfer || transfer->direction != Direction::ToDevice || !chooses(transfer->host())) continue;
    chosen.push_back(transfer);
    bytes += transfer->host().size();
  }
  captured_.reserve(bytes);
  for (Transfer *transfer : chosen) {
    const auto *source = static_cast<const std::byte *>(transfer->copy.firstRow.host.pointer());
    transfer->copy.firstRow.host = HostAddress(captured_.data() + captured_.size());
    captured_.insert(captured_.end(), source, source + transfer->host().size());
  }
}

void Work::play(plugin::Queue &queue, Chooses holdsBack) {
  for (Step &step : steps_) {
    const auto *transfer = std::get_if<Transfer>(&step);
    if (holdsBack && transfer && transfer->direction == Direction::ToHost && holdsBack(transfer->host())) continue;
    playStep(queue, step);
    step = Played{};
  }
}

void Work::playStep(plugin::Queue &queue, const Step &step) const {
  if (const auto *transfer = std::get_if<Transfer>(&step)) {
    if (transfer->copy.rows == 1)
      queue.copy({transfer->direction, {&transfer->copy.firstRow, 1}, {}});
    else
      queue.copy2D(transfer->direction, transfer->copy);
  } else if (const auto *launch = std::get_if<plugin::Launch>(&step)) {
    const RegionScope scope;
    queue.launch(*launch);
  } else if (const auto *copy = std::get_if<DeviceCopy>(&step)) {
    if (!queue.copyFromDevice(copy->to, *copy->source, copy->from, copy->bytes))
      fail(Error::Kind::Driver, "the device cannot copy within its own memory");
  } else if (const auto *fill = std::get_if<Fill>(&step)) {
    queue.fill(fill->range, fill->value);
  }
}

void Work::clear() noexcept {
  constexpr size_t mostBytesKept = 64 << 10;
  job.reset();
  steps_.clear();
  hostWrites_.clear();
  captured_.clear();
  if (captured_.capacity() > mostBytesKept) captured_ = std::vector<std::byte>();
}

} // namespace ferry::acc
