#include "profile/waste.h"

#include <llvm/Support/xxhash.h>

namespace ferry::profile {
namespace {

using Use = observe::StorageChanged::Use;

constexpr std::size_t mostContents = 1 << 16, mostUnusedSends = 16;
constexpr std::size_t samples = 16, sampleBytes = 64, largestUnsampled = 4 * samples * sampleBytes;
constexpr unsigned changesBeforeSampling = 3;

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

WasteFinder::Storage *WasteFinder::at(DeviceId device, DeviceAddress address) {
  const auto found = byStorage_.upper_bound({number(device), address.bits()});
  const bool holds =
      found != byStorage_.end() && found->first.first == number(device) && found->second->range.contains(address);
  return holds ? found->second.get() : nullptr;
}

WasteFinder::Storage *WasteFinder::at(DeviceId device, HostAddress address) {
  const auto found = byHost_.upper_bound({number(device), address.bits()});
  const bool holds = found != byHost_.end() && found->first.first == number(device) && found->second->host <= address;
  return holds ? found->second : nullptr;
}

void WasteFinder::allocated(const observe::StorageChanged &event, Item &item) {
  const int device = number(event.construct.device);
  auto storage = std::make_unique<Storage>(
      Storage{event.storage, event.host, &item, ++serials_, event.use != Use::Entry, event.use == Use::Routine});
  unreachable_ += !storage->reachable;
  if (event.host) byHost_[{device, (event.host + event.storage.size()).bits()}] = storage.get();
  byStorage_[{device, event.storage.end.bits()}] = std::move(storage);
  if (item.freed == 0 || event.use == Use::Image) return;
  --item.freed;
  rows_.addWaste(item, Waste::AllocatedInLoop, event.storage.size());
}

void WasteFinder::freed(const observe::StorageChanged &event) {
  const int device = number(event.construct.device);
  const auto found = byStorage_.find({device, event.storage.end.bits()});
  if (found == byStorage_.end()) return;
  Storage &storage = *found->second;
  for (const Send &send : storage.unused) settle(storage, send);
  ++storage.item->freed;
  unreachable_ -= !storage.reachable;
  if (storage.host) byHost_.erase({device, (storage.host + storage.range.size()).bits()});
  byStorage_.erase(found);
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
  if (now.sample == last.sample || last.changesInARow < changesBeforeSampling) now.hash = hashOf(copy.host);
  const bool same = now.hash && now.hash == last.hash;
  now.changesInARow = same ? 0 : last.changesInARow + 1;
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
  for (const auto &[key, storage] : byStorage_)
    for (const Send &send : std::exchange(storage->unused, {})) settle(*storage, send);
}

} // namespace ferry::profile
