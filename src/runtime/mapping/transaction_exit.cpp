// Leaving and updating: give back one reference for each entry, and move what must move.
#include "mapping/mapping_errors.h"
#include "mapping/transaction.h"

namespace ferry {

bool Transaction::exit() {
  for (MapItem &item : list_.items) {
    item.claim = noIndex;
    if (item.flags.any(Map::Lookup)) continue;
    Entry *entry = resolve(item);
    if (!entry) {
      noteAbsent(item);
      continue;
    }
    if (!covers(*entry, item)) [[unlikely]] {
      entry = index().findFirst(item.range);
      if (!item.flags.any(Map::Implicit) && !environment_->sharesHostMemory()) {
        if (item.flags.any(Map::Frame)) continue;
        if (item.flags.any(Map::From | Map::Present)) failPartlyPresent(construct_, item.name, item.range, *entry);
        if (!claimEveryPart(item)) return retreat();
        continue;
      }
    }
    if (entry->unsettled) return retreat();
    assign(item, *entry);
  }
  if (!list_.links.empty() && !claimLinksToDetach()) return retreat();

  dropReferences(true);
  // A member that leaves before its neighbours has no later chance to be copied.
  planCopyOut([](const Claim &claim) {
    return claim.ends || (claim.ownItems != 0 && claim.entry->holdsMembers && claim.entry->holdCount == 0);
  });
  if (!list_.links.empty()) detachPointers();
  return true;
}

// A release moves no data, so it can stand for several entries at once.
bool Transaction::claimEveryPart(const MapItem &item) {
  for (MapItem rest = item; rest.range.begin < rest.range.end;) {
    Entry *part = index().findFirst(rest.range);
    if (!part) break;
    if (part->unsettled) return false;
    assign(rest, *part);
    rest.range.begin = part->host.end;
  }
  return true;
}

bool Transaction::leaveRegion() {
  for (const Claim &claim : claims_) {
    if (claim.entry->unsettled) [[unlikely]] {
      // While this region waits, others may use its entries, and an early copy would be out of date.
      copiedMade_ = false;
      return false;
    }
  }
  dropReferences(false);
  planCopyOut([this](const Claim &claim) { return claim.ends && !(claim.made && copiedMade_); });
  if (!list_.links.empty()) detachPointers();
  return true;
}

void Transaction::planCopyOutEarly(bool guarded) {
  planCopyOut([guarded](const Claim &claim) { return guarded && claim.made; });
  copiedAlways_ = true;
  copiedMade_ = guarded;
}

void Transaction::dropReferences(bool mayDelete) noexcept {
  references_ = References::Dropped;
  const bool region = isRegion();
  for (Claim &claim : claims_) {
    if (!claim.counts) continue;
    const bool deletes = mayDelete && claim.flags.any(Map::Delete) && !claim.flags.any(Map::Hold);
    if (region) {
      --claim.entry->regionCount;
    } else {
      std::uint32_t &count = countOf(claim);
      claim.dropped = deletes ? count : (count != Entry::saturated ? std::min(count, claim.references()) : 0);
      count -= claim.dropped;
    }
    claim.ends = !claim.entry->referenced();
    someEnd_ |= claim.ends;
    if (observed_) [[unlikely]]
      announce(claim, deletes ? observe::EntryChanged::Change::Reset : observe::EntryChanged::Change::Released);
  }
}

void Transaction::restoreReferences() noexcept {
  for (Claim &claim : claims_) {
    if (claim.counts) countOf(claim) += claim.dropped;
    claim.ends = false;
  }
}

template <class Ends> void Transaction::planCopyOut(Ends ends) {
  const auto copiesOut = [&](const Claim &claim, MapFlags flags) {
    return flags.any(Map::From) && (flags.any(Map::Always) ? !copiedAlways_ : ends(claim));
  };
  for (const MapItem &item : list_.items)
    if (item.found() && copiesOut(claims_[item.claim], item.flags))
      planCopy(Direction::ToHost, *claims_[item.claim].entry, item.range, item.name);
}

bool Transaction::update() {
  for (MapItem &item : list_.items)
    if (!planUpdate(item)) return retreat();
  for (const StridedItem &item : list_.strided)
    if (!planUpdate(item)) return retreat();
  return true;
}

bool Transaction::planUpdate(MapItem &item) {
  if (item.flags.any(Map::Frame)) [[unlikely]]
    return true;
  Entry *entry = resolve(item);
  if (!entry) [[unlikely]] {
    noteAbsent(item);
    return true;
  }
  if (entry->unsettled) [[unlikely]]
    return false;
  if (!covers(*entry, item) && item.flags.any(Map::To | Map::From) && !environment_->sharesHostMemory()) [[unlikely]]
    failPartlyPresent(construct_, item.name, item.range, *index().findFirst(item.range));
  claim(*entry);
  item.claim = entry->claim;
  if (item.flags.any(Map::To)) planCopy(Direction::ToDevice, *entry, item.range, item.name);
  if (item.flags.any(Map::From)) planCopy(Direction::ToHost, *entry, item.range, item.name);
  return true;
}

bool Transaction::planUpdate(const StridedItem &item) {
  const HostRange hull = item.firstRow.hull(item.row(item.rows - 1));
  Entry *entry = index().findOverlap(hull);
  const bool rowsAscend = item.firstRow.size() <= item.pitch && item.pitch <= hull.size();
  if (entry && entry->host.contains(hull) && !entry->hasAttachments && rowsAscend) {
    if (entry->unsettled) return false;
    claim(*entry);
    const plugin::Copy first{item.firstRow.begin, entry->deviceAddressOf(item.firstRow.begin), item.firstRow.size()};
    plan_.add2D(item.flags.any(Map::To) ? Direction::ToDevice : Direction::ToHost,
                {first, item.rows, item.pitch, item.pitch}, item.name);
    return true;
  }
  // If nothing of it is present, its first row says so for all.
  for (size_t row = 0; row < (entry ? item.rows : 1); ++row) {
    MapItem piece{item.row(row), item.firstRow.begin, item.name, item.flags};
    if (!planUpdate(piece)) return false;
  }
  return true;
}

} // namespace ferry
