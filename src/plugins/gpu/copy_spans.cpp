#include "gpu/copy_spans.h"

#include "gpu/staging.h"

#include <mutex>

namespace ferry::gpu {
namespace {

// Moving this many unwanted bytes takes about a microsecond, which is less than a driver call.
constexpr size_t widestGap = 16 << 10;

} // namespace

void AllocationIndex::add(DeviceRange allocation) {
  const std::lock_guard guard(lock_);
  beginsByEnd_.emplace(allocation.end, allocation.begin);
}

void AllocationIndex::remove(DeviceAddress begin) noexcept {
  const std::lock_guard guard(lock_);
  const auto found = beginsByEnd_.upper_bound(begin);
  if (found != beginsByEnd_.end() && found->second == begin) beginsByEnd_.erase(found);
}

DeviceRange AllocationIndex::around(DeviceAddress address) const {
  const std::lock_guard guard(lock_);
  const auto found = beginsByEnd_.upper_bound(address);
  if (found == beginsByEnd_.end() || address < found->second) return {};
  return {found->second, found->first};
}

void CopySpans::gatherSlack(std::span<const DeviceRange> blocks) {
  slack_.assign(blocks.begin(), blocks.end());
  if (slack_.empty()) return;
  std::ranges::sort(slack_, {}, &DeviceRange::begin);
  auto last = slack_.begin();
  for (const DeviceRange block : std::span(slack_).subspan(1)) {
    if (block.begin <= last->end)
      *last = last->hull(block);
    else
      *++last = block;
  }
  slack_.erase(last + 1, slack_.end());
}

bool CopySpans::isSlack(DeviceRange gap) const {
  const auto block = std::ranges::upper_bound(slack_, gap.begin, {}, &DeviceRange::end);
  return block != slack_.end() && block->contains(gap);
}

bool CopySpans::inOneAllocation(DeviceRange range) {
  if (!allocation_.contains(range.begin)) allocation_ = allocations_.around(range.begin);
  return allocation_.contains(range);
}

bool CopySpans::mayJoin(DeviceRange span, DeviceRange next, Direction direction) {
  const DeviceRange gap{span.end, next.begin};
  if (gap.size() > widestGap || next.end - span.begin > Staging::largestPiece) return false;
  // Reading a neighbour's bytes harms nobody.
  if (direction == Direction::ToDevice && !gap.empty() && !isSlack(gap)) return false;
  return inOneAllocation(span.hull(next));
}

void CopySpans::gatherSpans(const plugin::CopyBatch &batch) {
  const auto rangeOf = [&](size_t position) {
    return DeviceRange::of(batch.copies[position].device, batch.copies[position].bytes);
  };
  const auto beginOf = [&](size_t position) { return batch.copies[position].device; };

  order_.clear();
  for (size_t position = 0; position < batch.copies.size(); ++position)
    if (batch.copies[position].bytes > 0) order_.push_back(position);
  if (!std::ranges::is_sorted(order_, {}, beginOf)) std::ranges::sort(order_, {}, beginOf);
  if (batch.direction == Direction::ToDevice && order_.size() > 1) gatherSlack(batch.slack);
  allocation_ = {};
  spans_.clear();

  for (auto first = order_.begin(); first != order_.end();) {
    DeviceRange span = rangeOf(*first);
    const bool large = span.size() >= largeCopyBytes;
    auto last = first + 1;
    for (; last != order_.end(); ++last) {
      const DeviceRange next = rangeOf(*last);
      // Copies that overlap must stay together to keep their order.
      if (!span.overlaps(next) && (large || next.size() >= largeCopyBytes || !mayJoin(span, next, batch.direction)))
        break;
      span = span.hull(next);
    }
    if (!std::is_sorted(first, last)) std::sort(first, last);
    spans_.push_back({span, {first, last}});
    first = last;
  }
}

// How often the first `columns` spans repeat, as the members of an array of structs do between its attached pointers.
size_t CopySpans::countRows(std::span<const CopySpan> spans, size_t columns) {
  if (spans.size() < 2 * columns) return 1;
  const size_t pitch = spans[columns].range.begin - spans[0].range.begin;
  size_t count = columns, bytes = 0;
  for (; count < spans.size(); ++count) {
    const DeviceRange above = spans[count - columns].range, range = spans[count].range;
    bytes += range.size() + Staging::rowAlignment;
    if (range != DeviceRange::of(above.begin + pitch, above.size()) || range.size() >= largeCopyBytes ||
        bytes > Staging::largestPiece - 2 * largeCopyBytes || !inOneAllocation(spans[0].range.hull(range)))
      break;
  }
  return count / columns;
}

void CopySpans::forEach(const plugin::CopyBatch &batch, llvm::function_ref<void(SpanColumn)> visit) {
  constexpr size_t mostColumns = 8, fewestRows = 4;
  gatherSpans(batch);
  for (std::span<const CopySpan> rest = spans_; !rest.empty();) {
    size_t columns = 0, rows = 0;
    while (rows < fewestRows && columns < mostColumns) rows = countRows(rest, ++columns);
    if (rows < fewestRows) rows = columns = 1;
    for (size_t column = 0; column < columns; ++column) visit({&rest[column], rows, columns});
    rest = rest.subspan(rows * columns);
  }
}

} // namespace ferry::gpu
