#pragma once

#include "mapping/entry_tree.h"
#include "support/address_hash.h"
#include "support/huge_pages.h"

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
    if (lasting && tree_.size() != 0) {
      tree_.insert(range, entry);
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
  static constexpr std::size_t bytesAlwaysKept = 8 << 20;

  struct Young {
    HostRange range;
    Entry *entry;

    // One comparison, which is nearly always false: on which side a range lies cannot be predicted.
    bool overlaps(HostRange other) const { return (other.end - range.begin) - 1 < range.size() + other.size() - 1; }
  };

  Entry *&hintFor(HostAddress address) { return hints_[hashOf(address, hintBits)]; }

  Entry *search(HostRange range) {
    for (std::size_t index = youngCount_; index-- > 0;)
      if (young_[index].overlaps(range)) return young_[index].entry;
    return tree_.extent().overlaps(range) ? searchTree(range) : nullptr;
  }
  [[gnu::noinline]] Entry *searchTree(HostRange range);
  [[gnu::noinline]] Entry *findByBase(HostAddress address);
  [[gnu::noinline]] void promoteYoung();
  [[gnu::noinline]] void addChunk();
  void makeSpare(Entry &entry) noexcept;
  [[gnu::noinline]] void shrink() noexcept;

  std::size_t youngCount_ = 0;
  std::array<Young, 16> young_;
  HugePageHeap heap_;
  // Its pages cost nothing until they are used.
  std::unique_ptr<std::byte[]> kept_ = std::make_unique_for_overwrite<std::byte[]>(bytesAlwaysKept);
  std::pmr::monotonic_buffer_resource arena_{kept_.get(), bytesAlwaysKept, &heap_};
  EntryTree tree_{arena_};

  // A hint may be stale. That is safe because an erased entry stays allocated, with an empty range.
  std::array<Entry *, 1 << hintBits> hints_;
  Entry nothing_;

  Entry *spare_ = nullptr; // linked through `base`
  std::size_t capacity_ = 0;
};

} // namespace ferry
