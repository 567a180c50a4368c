#include "mapping/entry_tree.h"

#include <algorithm>
#include <cassert>
#include <span>

namespace ferry {
namespace {

constexpr size_t cacheLineBytes = 64;

HostAddress lastByteOf(HostRange range) { return HostAddress(range.end.bits() - 1); }

} // namespace

EntryTree::Slot *EntryTree::seek(HostAddress address) {
  if (!current_->span.contains(address)) {
    current_ = leaves_.lower_bound(address.bits())->second;
#pragma GCC unroll 32
    for (size_t offset = 0; offset < sizeof(Leaf); offset += cacheLineBytes)
      __builtin_prefetch(reinterpret_cast<const std::byte *>(current_) + offset);
  }
  // Two rounds of independent comparisons take half as long as the six of a binary search.
  constexpr size_t group = 8;
  static_assert(leafSlots == group * group);
  Slot *slots = current_->begin();
  size_t groups = 0, members = 0;
#pragma GCC unroll 8
  for (size_t index = 1; index < group; ++index) groups += slots[group * index - 1].end <= address;
#pragma GCC unroll 8
  for (size_t index = 0; index < group; ++index) members += slots[group * groups + index].end <= address;
  return slots + std::min(group * groups + members, current_->count);
}

Entry *EntryTree::findFirst(HostRange range) {
  const Slot *slot = seek(range.begin);
  if (slot == current_->end()) {
    if (!current_->next) return nullptr;
    slot = current_->next->begin();
  }
  if (slot->end.bits() - slot->leastBytes < range.end.bits()) return slot->entry();
  return slot->leastBytes == mostBytesNoted && slot->entry()->host.begin < range.end ? slot->entry() : nullptr;
}

EntryTree::Neighbours EntryTree::neighboursOf(HostAddress address) {
  const Slot *slot = seek(address);
  Leaf &leaf = *current_;
  const Slot *below = slot != leaf.begin() ? slot - 1 : leaf.previous ? leaf.previous->end() - 1 : nullptr;
  const Slot *above = slot != leaf.end() ? slot : leaf.next ? leaf.next->begin() : nullptr;
  return {below ? below->entry() : nullptr, above ? above->entry() : nullptr};
}

void EntryTree::insert(HostRange range, Entry &entry) {
  Slot *slot = seek(lastByteOf(range));
  if (current_->count == leafSlots) [[unlikely]] {
    split(slot - current_->begin());
    slot = seek(lastByteOf(range));
  }
  std::copy_backward(slot, current_->end(), current_->end() + 1);
  *slot = {range.end, HostAddress(&entry).bits(), std::min(range.size(), mostBytesNoted)};
  assert(slot->entry() == &entry);
  ++current_->count;
  extent_ = size_++ == 0 ? range : extent_.hull(range);
}

// Cutting near the new entry leaves fuller leaves behind when entries come in order.
void EntryTree::split(size_t position) {
  Leaf &lower = *current_;
  const size_t kept = std::clamp(position, leafSlots / 3, leafSlots - leafSlots / 3);
  const HostAddress border = lower.slots[kept - 1].end;
  if (!spare_) spare_ = new (arena_.allocate(1)) Leaf;
  leaves_.emplace(border.bits(), spare_);
  Leaf &upper = *std::exchange(spare_, spare_->next);
  upper.slots.fill({});
  upper.span = {border, std::exchange(lower.span.end, border)};
  upper.count = std::copy(lower.begin() + kept, lower.end(), upper.begin()) - upper.begin();
  std::fill(lower.begin() + kept, lower.end(), Slot());
  lower.count = kept;
  upper.previous = &lower;
  upper.next = std::exchange(lower.next, &upper);
  if (upper.next) upper.next->previous = &upper;
}

void EntryTree::erase(const Entry &entry) noexcept {
  Slot *slot = seek(lastByteOf(entry.host));
  assert(slot != current_->end() && slot->entry() == &entry);
  *std::copy(slot + 1, current_->end(), slot) = {};
  const size_t left = --current_->count;
  if (--size_ == 0) extent_ = {};
  // Looking at the neighbours misses the cache, so it is done only at each halving.
  if (left <= leafSlots / 4 && (left & (left - 1)) == 0) mergeIfSparse(*current_);
}

void EntryTree::mergeIfSparse(Leaf &leaf) noexcept {
  const auto fits = [&](const Leaf *other) {
    return other && (leaf.count == 0 || leaf.count + other->count <= leafSlots * 3 / 4);
  };
  Leaf *lower = fits(leaf.previous) ? leaf.previous : fits(leaf.next) ? &leaf : nullptr;
  if (!lower) return;
  Leaf &upper = *lower->next;
  lower->count = std::copy(upper.begin(), upper.end(), lower->end()) - lower->begin();
  lower->span.end = upper.span.end;
  lower->next = upper.next;
  if (upper.next) upper.next->previous = lower;
  current_ = lower;
  leaves_.erase(upper.span.begin.bits());
  upper.next = std::exchange(spare_, &upper);
}

std::vector<Entry *> EntryTree::all() const {
  std::vector<Entry *> entries;
  entries.reserve(size_);
  for (const Leaf *leaf = &lowest_; leaf; leaf = leaf->next)
    for (const Slot &slot : std::span(leaf->slots).first(leaf->count)) entries.push_back(slot.entry());
  return entries;
}

} // namespace ferry
