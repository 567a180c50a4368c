#include "profile/waste.h"

#include <llvm/Support/xxhash.h>

namespace ferry::profile {
namespace {

using Use = observe::StorageChanged::Use;

constexpr std::size_t mostContents = 1 << 16, mostUnusedSends = 16;
constexpr std::size_t samples = 16, sampleBytes = 64, largestUnsampled = 4 * samples * sampleBytes;

unsigned changesBeforeSampling(HostRange data) { return data.size() < (1 << 20) ? 3 : 1; }

auto keyOf(DeviceId device, HostRange host) { return std::tuple(number(device), host.begin.bits(), host.size()); }

std::uint64_t hashOf(HostRange range) {
  return llvm::xxh3_64bits(llvm::ArrayRef(static_cast<const std::uint8_t *>(range.begin.pointer()), range.size()));
}

std::uint64_t sampleOf(HostRange range) {
  if (range.size() <= largestUnsampled) return 0;
  std::array<std::uint8_t, samples * sampleBytes> bytes;
  for (std::size_t index = 0; index < samples; ++index)
    std::memcpy(&bytes[index * sampleBytes], (range.begin + index * (range.size() / samples)).pointer(), sampleBytes);
  return llvm::xxh3_64bits(bytes);
}

} // namespace

void WasteFinder::allocated(const observe::StorageChanged &event, Item &item) {
  if (spare_.empty()) spare_.push_back(&storages_.emplace_back());
  Storage &storage = *spare_.back();
  spare_.pop_back();
  const HostRange host = HostRange::of(event.host, event.host ? event.storage.size() : 0);
  storage = {event.storage, host, &item, ++serials_, event.use != Use::Entry, event.use == Use::Routine};
  unreachable_ += !storage.reachable;
  OfDevice &device = devices_[event.construct.device];
  if (!host.empty()) device.byHost.add(storage);
  device.byStorage.add(storage);
  if (item.freed == 0 || event.use == Use::Image) return;
  --item.freed;
  rows_.addWaste(item, Waste::AllocatedInLoop, event.storage.size());
}

void WasteFinder::freed(const observe::StorageChanged &event) {
  OfDevice &device = devices_[event.construct.device];
  Storage *storage = device.byStorage.at(event.storage.begin);
  if (!storage) return;
  for (const Send &send : storage->unused) settle(*storage, send);
  ++storage->item->freed;
  unreachable_ -= !storage->reachable;
  if (!storage->host.empty()) device.byHost.remove(*storage);
  device.byStorage.remove(*storage);
  spare_.push_back(storage);
}

WasteFinder::Copy WasteFinder::describe(Item &item, DeviceId device, HostRange host, DeviceAddress address,
                                        bool comparable) {
  const Storage *storage = at(device, address);
  const std::uint64_t serial = storage ? storage->serial : 0;
  // New storage is not read: that would fault its pages in twice, and as small ones.
  const auto last = contents_.find(keyOf(device, host));
  const bool isNew = last == contents_.end() || last->second.storageSerial != serial;
  const bool differs = comparable && (isNew || std::memcmp(host.begin.pointer(), address.pointer(), host.size()) != 0);
  return {&item, device, host, address, differs, serial};
}

// Data that keeps changing is only sampled, until a sample is the same twice.
std::optional<std::uint64_t> WasteFinder::lastTransferIfSame(const Copy &copy) {
  if (contents_.size() == mostContents) contents_.clear();
  Contents &last = contents_[keyOf(copy.device, copy.host)];
  Contents now{sampleOf(copy.host), copy.storageSerial};
  const bool looksSame = now.sample == last.sample;
  if (looksSame || last.changesInARow < changesBeforeSampling(copy.host)) now.hash = hashOf(copy.host);
  const bool same = now.hash && now.hash == last.hash;
  now.changesInARow = same || (looksSame && !last.hash) ? 0 : last.changesInARow + 1;
  const std::uint64_t serial = std::exchange(last, now).storageSerial;
  return same ? std::optional(serial) : std::nullopt;
}

void WasteFinder::sending(const Copy &copy) {
  Storage *storage = at(copy.device, copy.storage);
  if (storage)
    llvm::erase_if(storage->unused, [&](const Send &send) {
      if (copy.host.contains(send.host)) settle(*storage, send);
      return copy.host.contains(send.host);
    });
  // Sending the same again to the same storage is of use if a kernel has changed that.
  const auto serial = lastTransferIfSame(copy);
  if (serial && !(copy.changesTarget && serial == copy.storageSerial))
    return rows_.addWaste(*copy.item, Waste::SentAgain, copy.host.size());
  if (storage && storage->unused.size() < mostUnusedSends) storage->unused.push_back({copy.item, copy.host, kernels_});
}

void WasteFinder::received(const Copy &copy) {
  if (lastTransferIfSame(copy) == copy.storageSerial && !copy.changesTarget)
    rows_.addWaste(*copy.item, Waste::SentBackUnchanged, copy.host.size());
}

void WasteFinder::settle(const Storage &storage, const Send &send) {
  if (!storage.escaped && !(storage.reachable && kernels_ != send.kernelsBefore))
    rows_.addWaste(*send.item, Waste::NeverUsed, send.host.size());
}

void WasteFinder::listUsed(DeviceId device, const MapList &list, bool byKernel) {
  kernels_ += byKernel;
  if (byKernel && unreachable_ == 0) return;
  const auto reach = [&](Storage &storage) { unreachable_ -= !std::exchange(storage.reachable, true); };
  for (const PointerLink &link : list.links)
    if (Storage *storage = at(device, link.pointee)) reach(*storage);
  for (const MapItem &item : list.items) {
    Storage *storage = item.word == noIndex ? nullptr : at(device, item.range.begin);
    if (!storage) continue;
    reach(*storage);
    storage->escaped |= !byKernel;
  }
}

void WasteFinder::escaped(DeviceId device, DeviceAddress address) {
  if (Storage *storage = at(device, address)) storage->escaped = true;
}

void WasteFinder::escaped(DeviceId device, HostAddress address) {
  if (Storage *storage = at(device, address)) storage->escaped = true;
}

void WasteFinder::programEnds() {
  for (const OfDevice &device : devices_.all())
    for (Storage *storage : device.byStorage.from())
      for (const Send &send : std::exchange(storage->unused, {})) settle(*storage, send);
}

} // namespace ferry::profile
