#include "platform/allocations.h"

#include "device/guard_zones.h"
#include "observe/events.h"
#include "support/fail.h"

#include <mutex>

namespace ferry {
namespace {

using plugin::MemoryKind;
using Event = observe::StorageChanged;

// What GPU allocators give, and programs have come to count on.
constexpr size_t alignment = 256;
constexpr size_t largestRequest = size_t{1} << 60;

const char *nameOf(MemoryKind kind) {
  return kind == MemoryKind::Device ? "device" : kind == MemoryKind::Shared ? "shared" : "pinned host";
}

void announce(const Construct &construct, Event::Change change, DeviceRange range) {
  if (observe::listening()) observe::emit(Event{construct, change, Event::Use::Routine, {}, range, {}});
}

} // namespace

DeviceAddress Allocations::allocate(const Construct &construct, size_t bytes, MemoryKind kind) {
  if (bytes == 0 || bytes > largestRequest) return {};
  const size_t front = (guardZoneBytes + alignment - 1) & -alignment, total = front + bytes + guardZoneBytes;
  MemoryPool::Allocation made;
  if (kind != MemoryKind::Device) [[unlikely]]
    made.address = device_.driver().allocate(total, kind);

  const std::lock_guard guard(device_.lock());
  if (kind == MemoryKind::Device) made = device_.pool().allocate(total, std::min(alignment, std::bit_ceil(total + 15)));
  if (!made.address) return {};
  const Allocation allocation{DeviceRange::of(made.address + front, bytes), kind, made.block, construct.site};
  try {
    live_.try_emplace(allocation.range.begin.bits(), allocation);
  } catch (...) {
    giveBack(allocation);
    throw;
  }
  announce(construct, Event::Change::Allocated, allocation.range);
  return allocation.range.begin;
}

void Allocations::release(const Construct &construct, DeviceAddress address, MemoryKind kind) {
  const std::lock_guard guard(device_.lock());
  // The map keeps the two highest keys for itself.
  const auto found = address.bits() < largestRequest ? live_.find(address.bits()) : live_.end();
  if (found == live_.end()) [[unlikely]]
    fail(Error::Kind::Program,
         "{} cannot free {} on device {}\nit was freed before, or the program did not allocate it on this device",
         construct.name, address.pointer(), number(device_.id()));
  if (found->second.kind != kind) [[unlikely]]
    fail(Error::Kind::Program, "{} cannot free {} on device {}\nit is {} memory, and this routine frees {} memory",
         construct.name, address.pointer(), number(device_.id()), nameOf(found->second.kind), nameOf(kind));
  announce(construct, Event::Change::Freed, found->second.range);
  giveBack(found->second);
  live_.erase(found);
}

void Allocations::giveBack(const Allocation &allocation) noexcept {
  if (allocation.block) return device_.pool().release(*allocation.block);
  const size_t front = (guardZoneBytes + alignment - 1) & -alignment;
  device_.driver().release({allocation.range.begin + -front, allocation.range.end + guardZoneBytes}, allocation.kind);
}

std::vector<Allocations::Allocation> Allocations::all() {
  const std::lock_guard guard(device_.lock());
  std::vector<Allocation> allocations;
  allocations.reserve(live_.size());
  for (const auto &[address, allocation] : live_) allocations.push_back(allocation);
  return allocations;
}

bool Allocations::holds(HostRange range) {
  const auto sought = DeviceRange::of(DeviceAddress(range.begin.bits()), range.size());
  const std::lock_guard guard(device_.lock());
  return std::any_of(live_.begin(), live_.end(), [&](const auto &live) { return live.second.range.contains(sought); });
}

DeviceAddress Allocations::pin(HostRange range) {
  const std::lock_guard guard(device_.lock());
  Pin &pin = pins_[range.begin.bits()];
  if (pin.count != 0 && range.size() > pin.bytes)
    fail(Error::Kind::Program, "the first {} bytes at {} are already locked\nunlock them before locking more",
         pin.bytes, range.begin.pointer());
  if (pin.count == 0) {
    pin = {device_.driver().pin(range), range.size(), 0};
    if (observe::listening()) observe::emit(observe::PinChanged{range, true});
  }
  ++pin.count;
  return pin.address;
}

void Allocations::unpin(HostAddress address) {
  const std::lock_guard guard(device_.lock());
  const auto found = pins_.find(address.bits());
  if (found == pins_.end() || found->second.count == 0)
    fail(Error::Kind::Program, "the memory at {} is not locked for device {}", address.pointer(), number(device_.id()));
  if (--found->second.count != 0) return;
  const auto range = HostRange::of(address, found->second.bytes);
  pins_.erase(found);
  if (observe::listening()) observe::emit(observe::PinChanged{range, false});
  device_.driver().unpin(range);
}

void Allocations::outlive(HostRange binary) {
  for (const Allocation &allocation : all()) {
    if (!binary.contains(allocation.site.address())) continue;
    const Site kept = allocation.site.persistent();
    const std::lock_guard guard(device_.lock());
    if (const auto found = live_.find(allocation.range.begin.bits()); found != live_.end()) found->second.site = kept;
  }
}

} // namespace ferry
