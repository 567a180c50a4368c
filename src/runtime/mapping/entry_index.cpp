#include "mapping/entry_index.h"

#include <span>

namespace ferry {

Entry *EntryIndex::searchTree(HostRange range) {
  const auto next = tree_.upper_bound(range.begin.bits());
  return next != tree_.end() && next->second->host.begin < range.end ? next->second : nullptr;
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

void EntryIndex::eraseFromTree(const Entry &entry) noexcept {
  tree_.erase(entry.host.end.bits());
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
  // The hint makes entries that arrive in the order of their addresses cost no search.
  auto next = tree_.end();
  size_t promoted = 0;
  try {
    for (const Young &young : young_) {
      treeExtent_ = tree_.empty() ? young.range : treeExtent_.hull(young.range);
      next = std::next(tree_.insert(next, {young.range.end.bits(), young.entry}));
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
