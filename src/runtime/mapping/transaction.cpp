// What all constructs share, and how a transaction ends.
#include "mapping/transaction.h"

#include "mapping/mapping_errors.h"

#include <algorithm>

namespace ferry {

void Transaction::noteAbsent(MapItem &item) {
  item.claim = noIndex;
  if (environment_->sharesHostMemory()) return;
  // A null pointer points to nothing that could be present.
  if (item.flags.any(Map::Present) && item.range.begin) failAbsent(construct_, item.name, item.range);
  if (observed_) observe::emit(observe::ItemAbsent{construct_, item});
}

// Transfers step around attached pointers, so the host never holds a device address and the device keeps its own.
void Transaction::planCopy(Direction direction, const Entry &entry, HostRange range, Name name) {
  if (range.empty()) return;
  range = range.intersection(entry.host);
  if (entry.hasAttachments) [[unlikely]]
    planGaps(direction, entry, range, name);
  else
    planPiece(direction, entry, range, name);
}

void Transaction::planGaps(Direction direction, const Entry &entry, HostRange range, Name name) {
  environment_->attachments_.forEachGap(range, [&](HostRange gap) { planPiece(direction, entry, gap, name); });
}

void Transaction::planPiece(Direction direction, const Entry &entry, HostRange piece, Name name) {
  plan_.add(direction, {piece.begin, entry.deviceAddressOf(piece.begin), piece.size()}, name);
}

void Transaction::announce(const Claim &claim, observe::EntryChanged::Change change) const {
  observe::emit(observe::EntryChanged{construct_, *claim.entry, change, claim.flags.any(Map::Hold)});
}

bool Transaction::retreat() noexcept {
  rollBack();
  claims_.clear();
  madeEntries_ = widened_ = false;
  return false;
}

void Transaction::guard() noexcept {
  marked_ = true;
  for (Claim &claim : claims_) {
    const bool filling = claim.made && references_ == References::Taken;
    // An exit that fails must still find the entries whose references it puts back.
    const bool released = claim.counts && construct_.kind == Construct::Kind::Exit;
    if (filling || released || claim.ends || claim.attaches) claim.guarded = claim.entry->unsettled = true;
  }
}

void Transaction::keepStorage() {
  keptBlocks_.reserve(keptBlocks_.size() + claims_.size());
  for (const Claim &claim : claims_) {
    if (Block *block = claim.entry->block) {
      ++block->users;
      keptBlocks_.push_back(block);
    }
  }
}

void Transaction::commit() noexcept {
  if (linksChanged_) [[unlikely]] {
    linksChanged_ = false;
    if (references_ == References::Dropped) forgetDetached();
  }
  if (marked_) [[unlikely]] {
    marked_ = false;
    for (Claim &claim : claims_) {
      if (claim.guarded) claim.entry->unsettled = false;
      claim.guarded = claim.attaches = false;
    }
  }
  if (someEnd_) removeEnded();
  // A region keeps its references, and its claims, until it is left.
  if (references_ == References::Taken && isRegion()) return;
  references_ = References::Untouched;
  claims_.clear();
}

void Transaction::removeEnded() noexcept {
  someEnd_ = false;
  // Backwards, since the index finds its newest entries first.
  for (Claim *claim = claims_.end(); claim != claims_.begin();)
    if ((--claim)->ends) environment_->remove(construct_, *claim->entry);
}

bool Transaction::canRollBack() const noexcept {
  return references_ != References::Taken || std::ranges::none_of(claims_, [](const Claim &claim) {
           const Entry &entry = *claim.entry;
           return claim.counts && !claim.guarded && entry.unsettled &&
                  std::uint64_t{entry.dynamicCount} + entry.holdCount + entry.regionCount == 1;
         });
}

void Transaction::rollBack() noexcept {
  plan_.clear();
  switch (references_) {
  case References::Untouched:
    for (const Claim &claim : claims_) {
      if (!claim.made || !claim.entry) continue;
      if (claim.entry->block) environment_->device().pool().release(*claim.entry->block);
      index().erase(*claim.entry);
    }
    claims_.clear();
    break;
  case References::Taken:
    if (linksChanged_) doubtAttachments();
    dropReferences(false);
    break;
  case References::Dropped:
    if (!isRegion()) restoreReferences();
    if (linksChanged_) doubtAttachments();
    break;
  }
  commit();
}

void Transaction::releaseStorage() noexcept {
  if (privatesLive_) releasePrivates();
  for (Block *block : keptBlocks_) environment_->device().pool().release(*block);
  keptBlocks_.clear();
}

} // namespace ferry
