#pragma once

#include "check/labels.h"
#include "observe/events.h"
#include "range_index.h"

#include <llvm/ADT/SmallVector.h>

#include <memory>

namespace ferry::check {

// New device storage and its guard zones hold this. As a number or an address of any width it is absurd.
inline constexpr std::uint8_t fillByte = 0xfb;

// The checker reads only the memory of CPU devices, which lies in the host's address space.
inline HostAddress inProcess(DeviceAddress address) { return HostAddress(address.bits()); }
inline HostRange inProcess(DeviceRange range) { return {inProcess(range.begin), inProcess(range.end)}; }
inline std::uint8_t *bytesAt(HostAddress address) { return static_cast<std::uint8_t *>(address.pointer()); }

// A list item within a region.
struct Part {
  Label *label = nullptr;
  HostRange range;
  // Where the variable's first element is or would be.
  HostAddress origin;
};

// A piece of device storage, with what has happened to it.
struct Region : std::enable_shared_from_this<Region> {
  using Use = observe::StorageChanged::Use;

  // References that one place has taken and that nothing has given back.
  struct Unmatched {
    const Where *where;
    std::size_t count;
  };

  // Keeps it alive while it is in `Regions`.
  std::shared_ptr<Region> self;
  DeviceId device;
  Use use;
  DeviceRange storage;
  // For a routine's storage, the same addresses as `storage`.
  HostRange host;
  const Where *madeAt;
  // Never empty; the first is the region as a whole.
  llvm::SmallVector<Part, 1> parts;
  llvm::SmallVector<Unmatched, 1> unmatched;

  // Its bytes are in this process, apart from the host's.
  bool inspected = false;
  // It ends with the kernel that made it.
  bool brief = false;
  // The runtime ends it once the host's storage is gone.
  bool endsWithHost = false;
  // Some bytes may still hold the fill.
  bool mayHoldFill = false;
  // It has a dynamic reference. A structured one that is left at exit is a `declare`, or a region that was not left.
  bool entered = false;
  bool released = false;
  // The host's storage must no longer be read.
  bool hostGone = false;
  // A kernel has run with it while the host's copy was newer.
  bool ranStale = false;
  // An access has been reported, so its traces in the contents need not be.
  bool readStale = false, readUnwritten = false, overrunSeen = false;
  std::uint64_t lastLaunch = 0;
  // The last kernel that used it.
  const Where *lastKernel = nullptr;

  // The device's bytes as of their last transfer, or of the host's last store to them; the fill elsewhere.
  std::unique_ptr<std::uint8_t[]> witness;
  // The hull of the transfers, in the host's addresses.
  HostRange transferred;
  // The stores that have made the other side stale.
  llvm::SmallVector<HostAddress, 2> writers;

  // The program's host code has a copy of it.
  bool mirrored() const { return use != Use::Routine && use != Use::Private; }
  bool guarded() const { return inspected && use != Use::Associated && use != Use::Image; }

  HostAddress onDevice(HostAddress address) const { return inProcess(storage.begin) + (address - host.begin); }
  HostRange onDevice(HostRange range) const { return HostRange::of(onDevice(range.begin), range.size()); }
  HostAddress onHost(HostAddress address) const { return host.begin + (address - inProcess(storage.begin)); }
  HostRange onHost(HostRange range) const { return HostRange::of(onHost(range.begin), range.size()); }
  std::uint8_t *witnessOf(HostAddress address) const { return &witness[address - host.begin]; }
  void needWitness();

  // The smallest that holds the host address, or the nearest.
  const Part &partAt(HostAddress address) const;
};

class Regions {
public:
  Region &add(std::shared_ptr<Region> region);
  void remove(Region &region);

  Region *at(DeviceId device, DeviceAddress begin, Region::Use use) const;
  Region *holding(DeviceId device, DeviceAddress address) const;
  // On any CPU device; with `margin`, also one whose guard zone holds the address.
  Region *inspectedAt(HostAddress address, std::size_t margin = 0) const;
  Region *mirroring(DeviceId device, HostAddress address) const;
  // On all devices.
  llvm::SmallVector<Region *, 4> mirroring(HostRange range) const;
  std::vector<Region *> all() const;
  bool hasAssociations(DeviceId device) const { return !devices_[number(device)].associations.empty(); }

private:
  struct OfDevice {
    RangeIndex<&Region::storage> owners;
    // Entries inside storage that the program has allocated. Several may share it.
    std::vector<Region *> associations;
    RangeIndex<&Region::host> byHost;
  };

  std::vector<OfDevice> devices_;
};

} // namespace ferry::check
