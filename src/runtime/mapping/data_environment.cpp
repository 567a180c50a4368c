#include "mapping/data_environment.h"

#include "mapping/job.h"
#include "mapping/mapping_errors.h"
#include "support/fail.h"

#include <llvm/ADT/DenseMap.h>

namespace ferry {
namespace {

using Storage = observe::StorageChanged;

void announceStorage(const Construct &construct, const Entry &entry, Storage::Change change) {
  const Storage::Use use = entry.owner == Entry::Owner::Table     ? Storage::Use::Entry
                           : entry.owner == Entry::Owner::Program ? Storage::Use::Associated
                                                                  : Storage::Use::Image;
  observe::emit(Storage{construct, change, use, entry.host.begin, entry.storage(), entry.name});
}

} // namespace

DataEnvironment::Settled DataEnvironment::lockSettled(HostRange range) {
  for (Backoff backoff;; backoff.pause()) {
    std::unique_lock guard(device_.lock());
    Entry *entry = index_.findOverlap(range);
    if (!entry || !entry->unsettled) [[likely]]
      return {std::move(guard), entry};
    guard.unlock();
    Job::pollDetached(*this);
  }
}

std::optional<Entry> DataEnvironment::find(HostRange range) {
  const HostRange sought = range.empty() ? HostRange::of(range.begin, 1) : range;
  const auto [guard, entry] = lockSettled(sought);
  return entry && entry->host.contains(sought) ? std::optional(*entry) : std::nullopt;
}

DeviceAddress DataEnvironment::deviceAddressOf(HostAddress address) {
  const auto [guard, entry] = lockSettled(HostRange::of(address, 1));
  return entry ? entry->deviceAddressOf(address) : DeviceAddress();
}

std::vector<Entry> DataEnvironment::entries() {
  const std::lock_guard guard(device_.lock());
  std::vector<Entry> copies;
  copies.reserve(index_.size());
  for (const Entry *entry : index_.all()) copies.push_back(*entry);
  return copies;
}

bool DataEnvironment::holdsData() {
  const std::lock_guard guard(device_.lock());
  return device_.pool().bytesInUse() != 0 ||
         std::ranges::any_of(index_.all(), [](const Entry *entry) { return entry->owner != Entry::Owner::Image; });
}

size_t DataEnvironment::attachmentCount() {
  const std::lock_guard guard(device_.lock());
  return attachments_.size();
}

void DataEnvironment::associate(const Construct &construct, HostRange host, DeviceAddress device, Entry::Owner owner,
                                Name name) {
  if (host.empty()) return;
  const auto [guard, overlapping] = lockSettled(host);
  if (overlapping) {
    const Entry *conflict = index_.findFirst(host);
    if (conflict->host == host && conflict->device == device && conflict->owner == owner) return;
    fail(Error::Kind::Program,
         "{} cannot be given new storage on device {}\n{} of its {} bytes are already mapped as {}\nrelease that first",
         name.describe(host.begin), number(device_.id()), host.intersection(conflict->host).size(), host.size(),
         describeOrigin(*conflict));
  }
  Entry &entry = index_.insert(host, true);
  entry = Entry{.host = host, .base = host.begin, .device = device, .name = name, .site = construct.site};
  entry.owner = owner;
  if (!observe::listening()) return;
  announceStorage(construct, entry, Storage::Change::Allocated);
  observe::emit(observe::EntryChanged{construct, entry, observe::EntryChanged::Change::Made, false});
}

void DataEnvironment::disassociate(const Construct &construct, HostAddress host, Entry::Owner owner) {
  const auto [guard, entry] = lockSettled(HostRange::of(host, 1));
  if (!entry || entry->host.begin != host || entry->owner != owner)
    fail(Error::Kind::Program, "the data at {} was not associated with storage on device {}{}", host.pointer(),
         number(device_.id()), entry ? "\nit is part of what was mapped as " + describeOrigin(*entry) : "");
  // An image goes whatever holds its variables, but no region may be left with a claim on nothing.
  if (entry->regionCount != 0 || (entry->holdCount != 0 && owner != Entry::Owner::Image))
    fail(Error::Kind::Program, "{} is still held by a region on device {}\nend the region first",
         describeOrigin(*entry), number(device_.id()));
  remove(construct, *entry);
}

void DataEnvironment::outlive(HostRange binary) {
  std::unique_lock guard(device_.lock());
  llvm::DenseMap<std::uintptr_t, Site> sites;
  for (Entry *entry : index_.all()) {
    if (binary.contains(entry->name.address())) entry->name = entry->name.persistent();
    if (binary.contains(entry->site.address())) sites.try_emplace(entry->site.address().bits(), entry->site);
  }
  if (sites.empty()) return;
  // Finding a site's line may ask the loader, which is not done under a device's lock.
  guard.unlock();
  for (auto &[address, site] : sites) site = site.persistent();
  guard.lock();
  for (Entry *entry : index_.all())
    if (const auto found = sites.find(entry->site.address().bits()); found != sites.end()) entry->site = found->second;
}

void DataEnvironment::remove(const Construct &construct, Entry &entry) noexcept {
  if (observe::listening()) {
    observe::emit(observe::EntryChanged{construct, entry, observe::EntryChanged::Change::Removed, false});
    announceStorage(construct, entry, Storage::Change::Freed);
  }
  if (entry.hasAttachments) attachments_.erase(entry.host);
  if (entry.block) device_.pool().release(*entry.block);
  index_.erase(entry);
}

} // namespace ferry
