// Entering: resolve every item to an entry, make those that are missing, and count each entry once.
#include "mapping/mapping_errors.h"
#include "mapping/transaction.h"

namespace ferry {
namespace {

bool mayMakeEntry(const MapItem &item) { return !item.range.empty() && !item.flags.any(Map::NoCreate | Map::Lookup); }

} // namespace

bool Transaction::enter() {
  // Items that make no entry come second, so that they find those which this construct makes.
  bool someOnlyLook = false;
  for (MapItem &item : list_.items) {
    if (!mayMakeEntry(item))
      someOnlyLook = true;
    else if (!claimOrMake(item))
      return retreat();
  }
  if (widened_) [[unlikely]]
    renumberClaims();
  if (someOnlyLook)
    for (MapItem &item : list_.items)
      if ((!mayMakeEntry(item) || !item.found()) && !claimIfPresent(item)) return retreat();
  if (!list_.links.empty() && !claimLinks()) return retreat();

  if (madeEntries_ || !list_.privates.empty()) allocateStorage();
  takeReferences();
  planCopyIn();
  if (!list_.links.empty()) attachPointers();
  return true;
}

bool Transaction::claimOrMake(MapItem &item) {
  Entry *entry = index().findOverlap(item.range);
  if (!entry) {
    if (environment_->sharesHostMemory() && !item.flags.any(Map::Close)) [[unlikely]] {
      item.claim = noIndex;
      return true;
    }
    entry = &make(item, item.range);
  } else if (entry->unsettled) [[unlikely]] {
    return false;
  } else if (!entry->host.contains(item.range)) [[unlikely]] {
    return widen(item);
  }
  assign(item, *entry);
  return true;
}

Entry &Transaction::make(const MapItem &item, HostRange range) {
  claims_.makeRoom(); // no entry may exist without its claim
  Entry &entry = index().insert(range, !isRegion());
  entry.base = item.base;
  entry.name = item.name;
  entry.site = construct_.site;
  addClaim(entry).made = madeEntries_ = true;
  return entry;
}

// The item reaches past an entry. Entries that this construct made grow into one; an older one cannot grow.
bool Transaction::widen(MapItem &item) {
  for (HostRange rest = item.range; rest.begin < rest.end;) {
    Entry *part = index().findFirst(rest);
    if (!part) break;
    if (part->unsettled) return false;
    if (const Claim *held = findClaim(*part); !held || !held->made) {
      if (!item.flags.any(Map::Implicit) && !environment_->sharesHostMemory())
        failPartlyPresent(construct_, item.name, item.range, *part);
      assign(item, *part);
      return true;
    }
    rest.begin = part->host.end;
  }

  MapItem first = item;
  HostRange hull = item.range;
  while (Entry *part = index().findOverlap(item.range)) {
    if (part->host.begin <= hull.begin) first = {.base = part->base, .name = part->name};
    hull = hull.hull(part->host);
    findClaim(*part)->entry = nullptr;
    index().erase(*part);
  }
  widened_ = true;
  assign(item, make(first, hull));
  return true;
}

// Drops the claims whose entries have grown into others, and moves their items to those.
void Transaction::renumberClaims() {
  widened_ = false;
  for (MapItem &item : list_.items) {
    if (!mayMakeEntry(item) || !item.found()) continue;
    if (!claims_[item.claim].entry) assign(item, *index().findOverlap(item.range));
  }
  std::uint32_t kept = 0;
  for (const Claim &claim : claims_)
    if (claim.entry) claim.entry->claim = kept++;
  for (MapItem &item : list_.items)
    if (mayMakeEntry(item) && item.found()) item.claim = claims_[item.claim].entry->claim;
  claims_.eraseIf([](const Claim &claim) { return !claim.entry; });
}

bool Transaction::claimIfPresent(MapItem &item) {
  Entry *entry = resolve(item);
  if (!entry) {
    noteAbsent(item);
    return true;
  }
  if (!covers(*entry, item)) {
    entry = index().findFirst(item.range);
    if (!item.flags.any(Map::Implicit | Map::Lookup) && !environment_->sharesHostMemory())
      failPartlyPresent(construct_, item.name, item.range, *entry);
  }
  if (entry->unsettled) return false;
  assign(item, *entry);
  return true;
}

void Transaction::takeReferences() {
  references_ = References::Taken;
  const bool region = isRegion();
  for (Claim &claim : claims_) {
    if (region) {
      ++claim.entry->regionCount;
    } else if (claim.counts) {
      countOf(claim) += std::min(claim.references(), Entry::saturated - countOf(claim));
      if (claim.ownItems > 1 && claim.made) claim.entry->holdsMembers = claim.flags.any(Map::Frame);
    }
  }
  if (!observed_) [[likely]]
    return;
  announceStorage();
  using Change = observe::EntryChanged::Change;
  for (const Claim &claim : claims_)
    if (claim.counts) announce(claim, claim.made ? Change::Made : Change::Referenced);
}

void Transaction::planCopyIn() {
  for (const MapItem &item : list_.items) {
    if (!item.found()) continue;
    const Claim &held = claims_[item.claim];
    if (item.word != noIndex) list_.words[item.word] = held.entry->deviceAddressOf(item.base).bits();
    if (item.flags.any(Map::To) && (held.made || item.flags.any(Map::Always)))
      planCopy(Direction::ToDevice, *held.entry, item.range, item.name);
    else if (item.flags.any(Map::Zero) && held.made) [[unlikely]]
      plan_.addZeros(DeviceRange::of(held.entry->deviceAddressOf(item.range.begin), item.range.size()));
  }
  for (const PrivateItem &item : list_.privates) {
    if (item.range.empty()) continue;
    if (item.word != noIndex) list_.words[item.word] = item.deviceAddressOf(item.base).bits();
    if (item.copiesIn)
      plan_.add(Direction::ToDevice, {item.range.begin, item.device, item.range.size()}, item.name,
                TransferPlan::Purpose::Private);
  }
}

} // namespace ferry
