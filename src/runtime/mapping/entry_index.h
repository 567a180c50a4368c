#pragma once

#include "mapping/entry.h"

#include <absl/container/btree_map.h>

#include <array>
#include <memory>
#include <vector>

namespace ferry {

// Owns a device's entries and finds them by host address. Their ranges are not empty and do not overlap.
// An entry keeps its address until it is erased.
//
// Most entries live for one construct, so the newest few stay in a plain array and never reach the tree.
class EntryIndex {
public:
  EntryIndex() { hints_.fill(&nothing_); }
  EntryIndex(const EntryIndex &) = delete;

  // Some entry that overlaps the range, which is not empty.
  Entry *findOverlap(HostRange range) {
    Entry *&hint = hintFor(range.begin);
    if (hint->host.contains(range.begin)) [[likely]]
      return hint;
    Entry *found = search(range);
    if (found) hint = found;
    return found;
  }
  Entry *find(HostAddress address) { return findOverlap(HostRange::of(address, 1)); }
  // The lowest entry that overlaps the range.
  [[gnu::noinline]] Entry *findFirst(HostRange range);
  // The entry that a pointer with this value leads to: the one that holds the address, or else a neighbour
  // that has it between its base and its range.
  Entry *findPointee(HostAddress address) {
    Entry *entry = find(address);
    return entry || !address ? entry : findByBase(address);
  }

  // The range must overlap no entry. `lasting` says that the entry is likely to outlive its construct.
  Entry &insert(HostRange range, bool lasting = false) {
    if (!spare_) [[unlikely]]
      addChunk();
    Entry &entry = *spare_;
    if (lasting && !tree_.empty()) {
      insertIntoTree(range, entry);
    } else {
      if (youngCount_ == young_.size()) [[unlikely]]
        promoteYoung();
      young_[youngCount_++] = {range, &entry};
    }
    spare_ = static_cast<Entry *>(entry.base.pointer());
    entry = Entry{.host = range};
    return *(hintFor(range.begin) = &entry);
  }
  void erase(Entry &entry) noexcept;

  std::size_t size() const { return youngCount_ + tree_.size(); }
  // In the order of their addresses.
  std::vector<Entry *> all() const;

private:
  static constexpr std::size_t hintBits = 8, chunkEntries = 128, entriesAlwaysKept = 1 << 16;

  struct Young {
    HostRange range;
    Entry *entry;

    // One comparison, which is nearly always false: on which side a range lies cannot be predicted.
    bool overlaps(HostRange other) const { return (other.end - range.begin) - 1 < range.size() + other.size() - 1; }
  };

  Entry *&hintFor(HostAddress address) { return hints_[address.bits() * 0x9E3779B97F4A7C15 >> (64 - hintBits)]; }

  Entry *search(HostRange range) {
    for (std::size_t index = youngCount_; index-- > 0;)
      if (young_[index].overlaps(range)) return young_[index].entry;
    return treeExtent_.overlaps(range) ? searchTree(range) : nullptr;
  }
  [[gnu::noinline]] Entry *searchTree(HostRange range);
  [[gnu::noinline]] Entry *findByBase(HostAddress address);
  [[gnu::noinline]] void promoteYoung();
  [[gnu::noinline]] void addChunk();
  [[gnu::noinline]] void insertIntoTree(HostRange range, Entry &entry);
  [[gnu::noinline]] void eraseFromTree(const Entry &entry) noexcept;
  void makeSpare(Entry &entry) noexcept;
  [[gnu::noinline]] void shrink() noexcept;

  std::size_t youngCount_ = 0;
  std::array<Young, 16> young_;
  // By the end of the range. No entry of the tree lies outside `treeExtent_`.
  using Tree = absl::btree_map<std::uintptr_t, Entry *>;
  Tree tree_;
  // Where the last search or change ended, which is usually where the next change belongs.
  Tree::iterator cursor_ = tree_.end();
  HostRange treeExtent_;

  // A hint may be stale. That is safe because an erased entry stays allocated, with an empty range.
  std::array<Entry *, 1 << hintBits> hints_;
  Entry nothing_;

  std::vector<std::unique_ptr<Entry[]>> chunks_;
  Entry *spare_ = nullptr; // linked through `base`
  bool isLarge_ = false;
};

} // namespace ferry
