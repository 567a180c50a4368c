#include "check/heap.h"

#include "check/sparse_bytes.h"
#include "support/spin_lock.h"

#include <absl/container/btree_map.h>
#include <pthread.h>

#include <algorithm>

namespace ferry::check::heap {
namespace {

// Programs allocate small blocks too often for a lock. Each has a record in a table by its address, and is found
// from inside by a short walk back.
constexpr std::size_t granule = 16, smallLimit = 4096;

struct Record {
  std::uint16_t bytes : 12, hostData : 1, blank : 1, watched : 1;
};

constinit SparseBytes::Chunks recordChunks{};
constexpr SparseBytes records(recordChunks);

HostAddress slotOf(HostAddress begin) { return HostAddress(begin.bits() / granule * sizeof(Record)); }

Record *recordAt(HostAddress begin) {
  auto *record = reinterpret_cast<Record *>(records.find(slotOf(begin)));
  return record && record->bytes != 0 && begin.bits() % granule == 0 ? record : nullptr;
}

// At or before the address, and no further than a small block reaches. Null if there is none.
HostAddress nearestRecordedStart(HostAddress address) {
  const HostAddress lowest = address + -std::min(address.bits(), smallLimit);
  HostAddress start;
  SparseBytes::forEachPiece({slotOf(lowest), slotOf(address) + sizeof(Record)}, [&](HostRange slots) {
    const auto *first = reinterpret_cast<const Record *>(records.find(slots.begin));
    const std::span piece(first, first ? slots.size() / sizeof(Record) : 0);
    if (const auto last = std::ranges::find_last_if(piece, [](Record each) { return each.bytes != 0; }))
      start = HostAddress((slots.begin.bits() / sizeof(Record) + (last.begin() - piece.begin())) * granule);
    return true;
  });
  return start;
}

Block blockOf(HostAddress begin, Record record) {
  return {HostRange::of(begin, record.bytes), record.hostData != 0, record.blank != 0, record.watched != 0};
}

constinit SpinLock lock;
constinit thread_local bool inside = false;

// The large blocks by their starts, locked for as long as this lives.
class LargeBlocks {
public:
  LargeBlocks() {
    inside = true;
    lock.lock();
    if (!tree_) tree_ = new Tree;
  }
  LargeBlocks(const LargeBlocks &) = delete;
  ~LargeBlocks() {
    lock.unlock();
    inside = false;
  }

  auto *operator->() const { return tree_; }

private:
  using Tree = absl::btree_map<std::uintptr_t, Block>;
  static inline constinit Tree *tree_ = nullptr;
};

std::optional<Block> lookUp(HostAddress address, bool startWatching) {
  if (const LargeBlocks large; true) {
    const auto after = large->upper_bound(address.bits());
    Block *block = after == large->begin() ? nullptr : &std::prev(after)->second;
    if (block && block->range.contains(address)) {
      block->watched |= startWatching;
      return *block;
    }
  }
  const HostAddress begin = nearestRecordedStart(address);
  Record *record = recordAt(begin);
  if (!record || !blockOf(begin, *record).range.contains(address)) return std::nullopt;
  if (startWatching) record->watched = 1;
  return blockOf(begin, *record);
}

} // namespace

void add(const Block &block) {
  const HostAddress begin = block.range.begin;
  if (block.range.size() >= smallLimit)
    LargeBlocks()->insert_or_assign(begin.bits(), block);
  else if (begin.bits() % granule == 0)
    reinterpret_cast<Record &>(records[slotOf(begin)]) = {static_cast<std::uint16_t>(block.range.size()),
                                                          block.hostData, block.blank, block.watched};
}

std::optional<Block> remove(HostAddress begin) {
  if (Record *record = recordAt(begin)) return blockOf(begin, std::exchange(*record, {}));
  const LargeBlocks large;
  const auto found = large->find(begin.bits());
  if (found == large->end()) return std::nullopt;
  const Block block = found->second;
  large->erase(found);
  return block;
}

std::optional<Block> find(HostAddress inside) { return lookUp(inside, false); }

std::optional<Block> watch(HostAddress inside) { return lookUp(inside, true); }

bool entered() { return inside; }

void prepareForForks() {
  const auto release = [] {
    lock.unlock();
    inside = false;
  };
  const auto acquire = [] {
    inside = true;
    lock.lock();
  };
  pthread_atfork(acquire, release, release);
}

} // namespace ferry::check::heap
