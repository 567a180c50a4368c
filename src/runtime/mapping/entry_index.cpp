#include "mapping/entry_index.h"

#include <span>

namespace ferry {

Entry *EntryIndex::searchTree(HostRange range) {
  // In a large table each step misses the cache, so what the construct needs next is asked for meanwhile.
  __builtin_prefetch(range.begin.pointer());
  __builtin_prefetch(spare_);
  Entry *found = tree_.findFirst(range);
  if (!found) return nullptr;
  __builtin_prefetch(&found->claim);
  __builtin_prefetch(found->block);
  return found;
}

Entry *EntryIndex::findFirst(HostRange range) {
  Entry *first = searchTree(range);
  for (const Young &young : std::span(young_.data(), youngCount_))
    if (young.range.overlaps(range) && (!first || young.range.begin < first->host.begin)) first = young.entry;
  return first;
}

Entry *EntryIndex::findByBase(HostAddress address) {
  auto [below, above] = tree_.neighboursOf(address);
  for (const Young &young : std::span(young_.data(), youngCount_)) {
    if (young.range.begin > address) {
      if (!above || young.range.begin < above->host.begin) above = young.entry;
    } else if (!below || young.range.begin > below->host.begin) {
      below = young.entry;
    }
  }
  if (above && above->base && above->base <= address) return above;
  return below && address <= below->base ? below : nullptr;
}

void EntryIndex::erase(Entry &entry) noexcept {
  size_t index = youngCount_;
  while (index > 0 && young_[index - 1].entry != &entry) --index;
  if (index > 0) {
    young_[index - 1] = young_[--youngCount_];
  } else {
    tree_.erase(entry);
  }
  makeSpare(entry);
  if (capacity_ > entriesAlwaysKept && size() == 0) [[unlikely]]
    shrink();
}

std::vector<Entry *> EntryIndex::all() const {
  std::vector<Entry *> entries = tree_.all();
  for (const Young &young : std::span(young_.data(), youngCount_))
    entries.insert(std::ranges::upper_bound(entries, young.range.begin, {}, [](Entry *e) { return e->host.begin; }),
                   young.entry);
  return entries;
}

void EntryIndex::promoteYoung() {
  size_t promoted = 0;
  try {
    for (const Young &young : young_) {
      tree_.insert(young.range, *young.entry);
      ++promoted;
    }
  } catch (...) {
    std::shift_left(young_.begin(), young_.end(), static_cast<std::ptrdiff_t>(promoted));
    youngCount_ -= promoted;
    throw;
  }
  youngCount_ = 0;
}

void EntryIndex::addChunk() {
  Entry *chunk = std::pmr::polymorphic_allocator<Entry>(&arena_).allocate(chunkEntries);
  for (size_t index = chunkEntries; index-- > 0;) makeSpare(*std::construct_at(chunk + index));
  capacity_ += chunkEntries;
}

void EntryIndex::makeSpare(Entry &entry) noexcept {
  entry.host = {};
  entry.base = HostAddress(spare_);
  spare_ = &entry;
}

void EntryIndex::shrink() noexcept {
  hints_.fill(&nothing_);
  spare_ = nullptr;
  capacity_ = 0;
  tree_.forgetSpareLeaves();
  arena_.release();
}

} // namespace ferry
