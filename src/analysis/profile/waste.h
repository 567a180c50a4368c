#pragma once

#include "mapping/map_list.h"
#include "observe/events.h"
#include "profile/per_device.h"
#include "profile/rows.h"
#include "range_index.h"

#include <llvm/ADT/SmallVector.h>

namespace ferry::profile {

// Finds the transfers and allocations that a program could do without.
class WasteFinder {
public:
  // Scalars travel with their kernels, at no cost worth a line.
  static constexpr std::size_t leastBytes = 17;

  explicit WasteFinder(Rows &rows) : rows_(rows) {}

  struct Copy {
    Item *item;
    DeviceId device;
    HostRange host;
    DeviceAddress storage;
    // The two sides were seen to differ before it, or had not met. Never set where they cannot be compared.
    bool changesTarget;
    // Tells this storage from others that have had its address.
    std::uint64_t storageSerial;
  };

  Copy describe(Item &item, DeviceId device, HostRange host, DeviceAddress storage, bool comparable);

  void allocated(const observe::StorageChanged &event, Item &item);
  void freed(const observe::StorageChanged &event);
  // Both read the host's bytes: before they are sent, and after they have arrived.
  void sending(const Copy &copy);
  void received(const Copy &copy);

  void listUsed(DeviceId device, const MapList &list, bool byKernel);
  // Something that no event tells of may read the storage from now on.
  void escaped(DeviceId device, DeviceAddress address);
  void escaped(DeviceId device, HostAddress address);
  void programEnds();

private:
  struct Send {
    Item *item;
    HostRange host;
    std::uint64_t kernelsBefore;
  };
  struct Storage {
    DeviceRange range;
    HostRange host; // empty for a routine's storage
    Item *item;
    std::uint64_t serial;
    // Any kernel may read it: as a global, through an attached pointer, or where an earlier kernel left its address.
    bool reachable, escaped;
    llvm::SmallVector<Send, 1> unused;
  };
  // What the last transfer of some host bytes held.
  struct Contents {
    std::uint64_t sample = 0, storageSerial = 0;
    std::optional<std::uint64_t> hash;
    unsigned changesInARow = 0;
  };
  struct OfDevice {
    RangeIndex<&Storage::range> byStorage;
    RangeIndex<&Storage::host> byHost;
  };

  Storage *at(DeviceId device, DeviceAddress address) { return devices_[device].byStorage.at(address); }
  Storage *at(DeviceId device, HostAddress address) { return devices_[device].byHost.at(address); }
  // The serial of the storage that the same contents last went to or came from.
  std::optional<std::uint64_t> lastTransferIfSame(const Copy &copy);
  void settle(const Storage &storage, const Send &send);

  Rows &rows_;
  PerDevice<OfDevice> devices_;
  std::deque<Storage> storages_;
  std::vector<Storage *> spare_;
  llvm::DenseMap<std::tuple<int, std::uintptr_t, std::size_t>, Contents> contents_;
  std::uint64_t serials_ = 0, kernels_ = 0;
  std::size_t unreachable_ = 0;
};

} // namespace ferry::profile
