// Device storage for the entries that a construct makes and for its private items.
#include "device/guard_zones.h"
#include "mapping/mapping_errors.h"
#include "mapping/transaction.h"

namespace ferry {
namespace {

// Small pieces share a block, so that one allocation and one transfer serve them all.
constexpr size_t largestSharedPiece = 2 << 10, largestSharedBlock = 64 << 10;
constexpr size_t leastAlignment = 16, pageAlignment = 4 << 10, largestAlignment = 64 << 10;

// Compilers do not pass a type's alignment, but it divides the object's address.
size_t alignmentOf(HostAddress base, size_t bytes) {
  const size_t bits = base.bits() | (bytes < largestAlignment ? pageAlignment : largestAlignment);
  return std::max(bits & -bits, leastAlignment);
}

} // namespace

class Transaction::BlockLayout {
public:
  explicit BlockLayout(Transaction &transaction)
      : transaction_(transaction), device_(transaction.environment_->device()), pieces_(transaction.pieces_) {
    pieces_.clear();
  }

  // The piece gets the same offset from its alignment as it has on the host.
  void place(HostRange range, HostAddress base, Name name, Piece piece) {
    const bool alone = range.size() > largestSharedPiece || guardZoneBytes != 0;
    if (!pieces_.empty() && (alone || bytes_ + range.size() > largestSharedBlock - pageAlignment)) [[unlikely]]
      allocate();
    if (pieces_.empty()) first_ = {range.begin, name};
    const size_t alignment = alignmentOf(base, range.size());
    bytes_ += guardZoneBytes;
    bytes_ += (range.begin.bits() - bytes_) & (alignment - 1);
    *piece.address = DeviceAddress(bytes_);
    bytes_ += range.size() + guardZoneBytes;
    alignment_ = std::max(alignment_, alignment);
    pieces_.push_back(piece);
    if (alone) [[unlikely]]
      allocate();
  }

  void allocate() {
    if (pieces_.empty()) return;
    const auto [block, address] = device_.pool().allocate(bytes_, alignment_);
    if (!block) [[unlikely]]
      device_.failFull(first_.name, first_.address, pieces_.size() > 1, bytes_);
    block->users = pieces_.size();
    for (const Piece piece : pieces_) {
      *piece.address = address + piece.address->bits();
      *piece.block = block;
    }
    if (!device_.synchronous()) transaction_.plan_.addSlack(DeviceRange::of(address, bytes_));
    pieces_.clear();
    bytes_ = 0;
    alignment_ = leastAlignment;
  }

private:
  Transaction &transaction_;
  Device &device_;
  Buffer<Piece> &pieces_;
  size_t bytes_ = 0, alignment_ = leastAlignment;
  struct {
    HostAddress address;
    Name name;
  } first_;
};

void Transaction::allocateStorage() {
  BlockLayout layout(*this);
  for (const Claim &claim : claims_) {
    if (!claim.made) continue;
    // What was to be present had to be so before this construct.
    if (claim.flags.any(Map::Present)) [[unlikely]] {
      for (const MapItem &item : list_.items)
        if (item.claim == claim.entry->claim && item.flags.any(Map::Present) && !item.flags.any(Map::Frame))
          failAbsent(construct_, item.name, item.range);
      failAbsent(construct_, claim.entry->name, claim.entry->host);
    }
    Entry &entry = *claim.entry;
    layout.place(entry.host, entry.base, entry.name, {&entry.device, &entry.block});
  }
  privatesLive_ = !list_.privates.empty();
  for (PrivateItem &item : list_.privates)
    if (!item.range.empty()) layout.place(item.range, item.base, item.name, {&item.device, &item.block});
  layout.allocate();
}

void Transaction::announceStorage() {
  using Event = observe::StorageChanged;
  for (const Claim &claim : claims_)
    if (claim.made)
      observe::emit(Event{construct_, Event::Change::Allocated, Event::Use::Entry, claim.entry->host.begin,
                          claim.entry->storage(), claim.entry->name});
  for (const PrivateItem &item : list_.privates)
    if (item.block)
      observe::emit(Event{construct_, Event::Change::Allocated, Event::Use::Private, item.range.begin,
                          DeviceRange::of(item.device, item.range.size()), item.name});
  privatesAnnounced_ = true;
}

// By the recorded block: what the kernel did to its pointers decides nothing.
void Transaction::releasePrivates() noexcept {
  using Event = observe::StorageChanged;
  for (PrivateItem &item : list_.privates) {
    if (!item.block) continue;
    if (privatesAnnounced_)
      observe::emit(Event{construct_, Event::Change::Freed, Event::Use::Private, item.range.begin,
                          DeviceRange::of(item.device, item.range.size()), item.name});
    environment_->device().pool().release(*std::exchange(item.block, nullptr));
  }
  privatesLive_ = privatesAnnounced_ = false;
}

} // namespace ferry
