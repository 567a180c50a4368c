// Attaching and detaching pointers.
#include "mapping/transaction.h"

namespace ferry {
namespace {

using Rule = PointerLink::Rule;

bool detaches(const PointerLink &link) {
  return (link.rule == Rule::Counted || link.rule == Rule::DetachAll) && link.inPrivate == noIndex;
}

HostRange bytesOf(const PointerLink &link) { return HostRange::of(link.pointer, link.bytes); }

} // namespace

// Finds the entries of each pointer and its pointee. An entry that is only linked takes no reference.
bool Transaction::claimLinks() {
  for (PointerLink &link : list_.links) {
    link.pointerClaim = link.pointeeClaim = noIndex;
    if (link.inPrivate == noIndex) {
      if (link.rule == Rule::IfNew && !madeEntries_) continue;
      Entry *holder = index().find(link.pointer);
      if (!holder || !holder->host.contains(HostRange::of(link.pointer, sizeof(void *)))) continue;
      if (holder->unsettled) return false;
      claim(*holder);
      link.pointerClaim = holder->claim;
    }
    if (Entry *pointee = index().findPointee(link.pointee)) {
      if (pointee->unsettled) return false;
      claim(*pointee);
      link.pointeeClaim = pointee->claim;
    }
  }
  return true;
}

bool Transaction::claimLinksToDetach() {
  for (PointerLink &link : list_.links) {
    link.pointerClaim = link.pointeeClaim = noIndex;
    Entry *holder = detaches(link) ? index().find(link.pointer) : nullptr;
    if (!holder) continue;
    if (holder->unsettled) return false;
    claim(*holder);
    link.pointerClaim = holder->claim;
  }
  return true;
}

void Transaction::attachPointers() {
  pointerValues_.clear();
  pointerValues_.reserve(2 * list_.links.size()); // a region may attach and detach each
  for (PointerLink &link : list_.links) {
    const Claim *pointee = link.pointeeClaim == noIndex ? nullptr : &claims_[link.pointeeClaim];
    if (link.inPrivate != noIndex) {
      const DeviceAddress value = link.toPrivate != noIndex ? list_.privates[link.toPrivate].deviceAddressOf(link.value)
                                  : pointee                 ? pointee->entry->deviceAddressOf(link.value)
                                                            : DeviceAddress(link.value.bits());
      writePointer(link, list_.privates[link.inPrivate].deviceAddressOf(link.pointer), value.bits());
    } else if (link.pointerClaim != noIndex) {
      attach(link, claims_[link.pointerClaim], pointee);
      // Leaving a region undoes only the attachments that it counted.
      if (!pointee) link.pointerClaim = noIndex;
    }
  }
}

void Transaction::attach(const PointerLink &link, Claim &holder, const Claim *pointee) {
  Attachments &attachments = environment_->attachments_;
  if (!pointee) {
    // The device's pointer must not be left unset, or aimed at data that the host's no longer names.
    if (link.rule == Rule::IfNew || link.rule == Rule::Always) return;
    Attachment *stale = holder.entry->hasAttachments ? attachments.find(link.pointer) : nullptr;
    if (stale) *stale = {DeviceAddress(link.value.bits()), stale->bytes, 0};
    if (stale || holder.made) writePointer(link, holder, link.value.bits());
    return;
  }

  const bool isNew = holder.made || pointee->made;
  if (link.rule == Rule::IfNew && !isNew) return;
  const DeviceAddress value = pointee->entry->deviceAddressOf(link.value);
  Attachment &attachment = attachments.findOrAdd(link.pointer);
  holder.entry->hasAttachments = true;
  const bool unchanged = attachment.bytes != 0 && attachment.value == value;
  if (!unchanged) attachment.count = 0;
  if (link.rule == Rule::Counted) ++attachment.count;
  if (unchanged && !isNew && link.rule != Rule::Always) return;
  attachment.value = value;
  attachment.bytes = std::max<std::uint32_t>(attachment.bytes, bytesOf(link).intersection(holder.entry->host).size());
  writePointer(link, holder, value.bits());
}

void Transaction::detachPointers() {
  if (!isRegion()) {
    pointerValues_.clear();
    pointerValues_.reserve(list_.links.size());
  }
  for (PointerLink &link : list_.links) {
    Attachment *attachment =
        detaches(link) && link.pointerClaim != noIndex ? environment_->attachments_.find(link.pointer) : nullptr;
    const std::uint32_t holder = std::exchange(link.pointerClaim, noIndex);
    if (!attachment || attachment->count == 0) continue;
    attachment->count = link.rule == Rule::DetachAll ? 0 : attachment->count - 1;
    if (attachment->count != 0 || claims_[holder].ends) continue;
    link.pointerClaim = holder;
    writePointer(link, claims_[holder], link.value.bits());
  }
}

void Transaction::writePointer(const PointerLink &link, DeviceAddress location, std::uintptr_t value) {
  assert(pointerValues_.size() < pointerValues_.capacity());
  const HostAddress source(&pointerValues_.push_back(value));
  plan_.add(Direction::ToDevice, {source, location, sizeof value}, link.name, TransferPlan::Purpose::Pointer);
}

void Transaction::writePointer(const PointerLink &link, Claim &holder, std::uintptr_t value) {
  holder.attaches = linksChanged_ = marked_ = true;
  const Entry &entry = *holder.entry;
  // A descriptor's bounds travel with its pointer.
  const HostRange bounds{link.pointer + sizeof value, std::min(bytesOf(link).end, entry.host.end)};
  if (bounds.begin < bounds.end)
    plan_.add(Direction::ToDevice, {bounds.begin, entry.deviceAddressOf(bounds.begin), bounds.size()}, link.name);
  writePointer(link, entry.deviceAddressOf(link.pointer), value);
}

// Only once the device holds the host's value again may transfers stop stepping around a pointer.
void Transaction::forgetDetached() noexcept {
  for (const PointerLink &link : list_.links)
    if (detaches(link) && link.pointerClaim != noIndex)
      environment_->attachments_.erase(HostRange::of(link.pointer, 1));
}

// After a failure nobody knows which pointers were written. They stay attached, which keeps whatever they hold
// from the host, and the next construct that links one writes it again.
void Transaction::doubtAttachments() noexcept {
  for (const PointerLink &link : list_.links)
    if (link.pointerClaim != noIndex && claims_[link.pointerClaim].attaches)
      if (Attachment *attachment = environment_->attachments_.find(link.pointer)) attachment->value = {};
  linksChanged_ = false;
}

} // namespace ferry
