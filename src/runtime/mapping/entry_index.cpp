#include "mapping/entry_index.h"

#include <span>

namespace ferry {

Entry *EntryIndex::searchTree(HostRange range) {
  // In a large table each step misses the cache, so what the construct needs next is asked for meanwhile.
  __builtin_prefetch(range.begin.pointer());
  __builtin_prefetch(spare_);
  cursor_ = tree_.lower_bound(range.begin.bits() + 1);
  if (cursor_ == tree_.end()) return nullptr;
  Entry *next = cursor_->second;
  __builtin_prefetch(&next->claim);
  if (next->host.begin >= range.end) return nullptr;
  __builtin_prefetch(next->block);
  return next;
}

Entry *EntryIndex::findFirst(HostRange range) {
  Entry *first = searchTree(range);
  for (const Young &young : std::span(young_.data(), youngCount_))
    if (young.range.overlaps(range) && (!first || young.range.begin < first->host.begin)) first = young.entry;
  return first;
}

Entry *EntryIndex::findByBase(HostAddress address) {
  const auto next = tree_.upper_bound(address.bits());
  Entry *above = next == tree_.end() ? nullptr : next->second;
  Entry *below = next == tree_.begin() ? nullptr : std::prev(next)->second;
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
    eraseFromTree(entry);
  }
  makeSpare(entry);
  if (isLarge_ && size() == 0) [[unlikely]]
    shrink();
}

void EntryIndex::insertIntoTree(HostRange range, Entry &entry) {
  treeExtent_ = tree_.empty() ? range : treeExtent_.hull(range);
  cursor_ = std::next(tree_.insert(cursor_, {range.end.bits(), &entry}));
}

void EntryIndex::eraseFromTree(const Entry &entry) noexcept {
  if (cursor_ == tree_.end() || cursor_->second != &entry) cursor_ = tree_.find(entry.host.end.bits());
  cursor_ = tree_.erase(cursor_);
  // A construct removes its entries from the last to the first.
  if (cursor_ != tree_.begin()) --cursor_;
  if (tree_.empty()) treeExtent_ = {};
}

std::vector<Entry *> EntryIndex::all() const {
  std::vector<Entry *> entries;
  entries.reserve(size());
  for (const auto &[end, entry] : tree_) entries.push_back(entry);
  for (const Young &young : std::span(young_.data(), youngCount_))
    entries.insert(std::ranges::upper_bound(entries, young.range.begin, {}, [](Entry *e) { return e->host.begin; }),
                   young.entry);
  return entries;
}

void EntryIndex::promoteYoung() {
  size_t promoted = 0;
  try {
    for (const Young &young : young_) {
      insertIntoTree(young.range, *young.entry);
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
  Entry *chunk = chunks_.emplace_back(std::make_unique<Entry[]>(chunkEntries)).get();
  for (size_t index = chunkEntries; index-- > 0;) makeSpare(chunk[index]);
  isLarge_ = chunks_.size() > entriesAlwaysKept / chunkEntries;
}

void EntryIndex::makeSpare(Entry &entry) noexcept {
  entry.host = {};
  entry.base = HostAddress(spare_);
  spare_ = &entry;
}

void EntryIndex::shrink() noexcept {
  hints_.fill(&nothing_);
  spare_ = nullptr;
  isLarge_ = false;
  chunks_.resize(entriesAlwaysKept / chunkEntries);
  for (const auto &chunk : chunks_)
    for (size_t index = chunkEntries; index-- > 0;) makeSpare(chunk[index]);
}

} // namespace ferry
