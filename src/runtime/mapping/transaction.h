#pragma once

#include "device/transfer_plan.h"
#include "mapping/data_environment.h"
#include "mapping/map_list.h"

namespace ferry {

// The mapping rules: what one construct does to the table, and which bytes that moves.
// Every method is called under the device's lock, and none waits for anything.
// The common paths are flattened into a few functions; `noinline` keeps the rare ones out of them.
class Transaction {
public:
  Transaction(const Construct &construct, MapList &list) : construct_(construct), list_(list) {}

  void reset(DataEnvironment &environment, bool observed) {
    environment_ = &environment;
    observed_ = observed;
    madeEntries_ = widened_ = copiedAlways_ = copiedMade_ = false;
    claims_.clear();
    plan_.setObserved(observed);
  }

  // The decisions. Each returns false, having changed nothing, if it needs an entry that is unsettled.
  // Otherwise `plan()` holds its transfers, and `commit` or `rollBack` must follow.
  [[gnu::noinline, gnu::flatten]] bool enter(); // also the start of a region
  [[gnu::noinline, gnu::flatten]] bool exit();
  bool update();
  [[gnu::noinline, gnu::flatten]] bool leaveRegion();

  // While a region's own entries are guarded no other construct can come to hold them, so their way back
  // can be planned before the kernel has run.
  [[gnu::noinline]] void planCopyOutEarly(bool guarded);
  bool madeEntries() const { return madeEntries_; }

  TransferPlan &plan() { return plan_; }

  // Before the lock is let go with transfers outstanding: `guard` makes other constructs wait for the entries
  // that are not as they will be, and `keepStorage` keeps all storage of the construct from being reused.
  [[gnu::noinline]] void guard() noexcept;
  [[gnu::noinline]] void keepStorage();

  void commit() noexcept;
  // False while rolling back would remove an entry that another construct is guarding.
  bool canRollBack() const noexcept;
  [[gnu::noinline]] void rollBack() noexcept;

  bool keepsStorage() const { return !keptBlocks_.empty() || privatesLive_; }
  // Frees the private items and ends `keepStorage`.
  [[gnu::noinline]] void releaseStorage() noexcept;

private:
  // The construct's one hold on an entry, however many of its items fall inside it.
  struct Claim {
    Entry *entry;
    // The references that an exit took away.
    std::uint32_t dropped = 0;
    std::uint32_t ownItems = 0;
    // The flags of its items, apart from those that only look it up.
    MapFlags flags;
    bool counts = false, made = false, ends = false, attaches = false, guarded = false;

    std::uint32_t references() const { return std::max<std::uint32_t>(ownItems, 1); }
  };
  enum class References : std::uint8_t { Untouched, Taken, Dropped };
  using Direction = plugin::Direction;

  // transaction.cpp
  Claim *findClaim(const Entry &entry) {
    return entry.claim < claims_.size() && claims_[entry.claim].entry == &entry ? &claims_[entry.claim] : nullptr;
  }
  Claim &claim(Entry &entry) {
    Claim *existing = findClaim(entry);
    return existing ? *existing : addClaim(entry);
  }
  Claim &addClaim(Entry &entry) {
    entry.claim = static_cast<std::uint32_t>(claims_.size());
    // A region holds whatever it meets, since it comes back to its claims after the kernel.
    return claims_.push_back({.entry = &entry, .counts = isRegion()});
  }
  void assign(MapItem &item, Entry &entry) {
    Claim &held = claim(entry);
    item.claim = entry.claim;
    if (item.flags.any(Map::Lookup)) return;
    held.counts = true;
    held.flags |= item.flags;
    held.ownItems += item.flags.any(Map::Own) ? 1 : 0;
  }
  Entry *resolve(const MapItem &item) {
    if (item.range.empty()) [[unlikely]]
      return index().findPointee(item.range.begin);
    return index().findOverlap(item.range);
  }
  static bool covers(const Entry &entry, const MapItem &item) {
    return entry.host.contains(item.range) || item.range.empty();
  }
  [[gnu::noinline]] void noteAbsent(MapItem &item);
  void planCopy(Direction direction, const Entry &entry, HostRange range, Name name);
  [[gnu::noinline, gnu::flatten]] void planGaps(Direction direction, const Entry &entry, HostRange range, Name name);
  void planPiece(Direction direction, const Entry &entry, HostRange piece, Name name);
  [[gnu::noinline]] void announce(const Claim &claim, observe::EntryChanged::Change change) const;
  bool isRegion() const { return construct_.kind == Construct::Kind::Region; }
  EntryIndex &index() const { return environment_->index_; }
  [[gnu::noinline, gnu::flatten]] void removeEnded() noexcept;
  [[gnu::noinline]] bool retreat() noexcept;

  // transaction_enter.cpp
  bool claimOrMake(MapItem &item);
  bool claimIfPresent(MapItem &item);
  Entry &make(const MapItem &item, HostRange range);
  [[gnu::noinline]] bool widen(MapItem &item);
  [[gnu::noinline]] void renumberClaims();
  void takeReferences();
  void planCopyIn();

  // transaction_storage.cpp
  class BlockLayout;
  [[gnu::noinline, gnu::flatten]] void allocateStorage();
  [[gnu::noinline]] void announceStorage();
  void releasePrivates() noexcept;

  // transaction_pointers.cpp
  [[gnu::noinline, gnu::flatten]] bool claimLinks();
  [[gnu::noinline]] bool claimLinksToDetach();
  [[gnu::noinline, gnu::flatten]] void attachPointers();
  void attach(const PointerLink &link, Claim &holder, const Claim *pointee);
  [[gnu::noinline]] void detachPointers();
  void writePointer(const PointerLink &link, DeviceAddress location, std::uintptr_t value);
  void writePointer(const PointerLink &link, Claim &holder, std::uintptr_t value);
  [[gnu::noinline]] void forgetDetached() noexcept;
  void doubtAttachments() noexcept;

  // transaction_exit.cpp
  [[gnu::noinline]] bool claimEveryPart(const MapItem &item);
  static std::uint32_t &countOf(const Claim &claim) {
    return claim.flags.any(Map::Hold) ? claim.entry->holdCount : claim.entry->dynamicCount;
  }
  void dropReferences(bool mayDelete) noexcept;
  void restoreReferences() noexcept;
  template <class Ends> void planCopyOut(Ends ends);
  bool planUpdate(MapItem &item);
  [[gnu::noinline]] bool planUpdate(const StridedItem &item);

  const Construct &construct_;
  MapList &list_;
  DataEnvironment *environment_ = nullptr;
  References references_ = References::Untouched;
  bool observed_ = false, madeEntries_ = false, widened_ = false, privatesLive_ = false;
  bool privatesAnnounced_ = false, linksChanged_ = false;
  // Whether some claim is guarded or attaches, and whether some claim ends.
  bool marked_ = false, someEnd_ = false;
  // What `planCopyOutEarly` has already seen to.
  bool copiedAlways_ = false, copiedMade_ = false;

  Buffer<Claim> claims_;
  TransferPlan plan_;
  Buffer<Block *> keptBlocks_;
  // The storage that waits for the block that is being laid out.
  struct Piece {
    DeviceAddress *address;
    Block **block;
  };
  Buffer<Piece> pieces_;
  // The sources of the copies that write pointers. It never grows while one is outstanding.
  Buffer<std::uintptr_t> pointerValues_;
};

} // namespace ferry
