#pragma once

#include "device/device.h"
#include "mapping/attachments.h"
#include "mapping/entry_index.h"
#include "observe/construct.h"

#include <mutex>
#include <optional>

namespace ferry {

class Job;

// The mapping table of one device. Constructs change it through a Job; the methods here serve the memory
// routines and tools. They take the device's lock, so a listener may call them only from ConstructRan.
class DataEnvironment {
public:
  explicit DataEnvironment(Device &device) : device_(device) {}

  Device &device() const { return device_; }

  // From now on, data that is not mapped `close` gets no entry: kernels use it where it is.
  void shareHostMemory() { sharesHostMemory_ = true; }
  bool sharesHostMemory() const { return sharesHostMemory_; }

  // A copy of the entry that holds the whole range, or the address if the range is empty.
  std::optional<Entry> find(HostRange range);
  // Null if the address is not mapped.
  DeviceAddress deviceAddressOf(HostAddress address);
  // Copies of all entries, in the order of their addresses.
  std::vector<Entry> entries();
  // Whether any entry has storage that a construct or the program gave it.
  bool holdsData();
  std::size_t attachmentCount();

  // Enters storage that the table does not own. Doing so again with the same addresses changes nothing.
  void associate(const Construct &construct, HostRange host, DeviceAddress device, Entry::Owner owner, Name name);
  // Removes the entry that `associate` made at this address.
  void disassociate(const Construct &construct, HostAddress host, Entry::Owner owner);

  // Before a host binary is unloaded: copies the names and sites that entries have inside it.
  void outlive(HostRange binary);

  // Whether a construct is between two of its steps. The caller holds the device's lock.
  bool hasUnsettledEntries() const { return guardingJobs_ != 0; }

private:
  friend class Transaction;
  friend class Job;

  // Locks the device at a moment when no entry in the range is unsettled.
  struct Settled {
    std::unique_lock<SpinLock> guard;
    Entry *overlapping; // any of them
  };
  Settled lockSettled(HostRange range);
  void remove(const Construct &construct, Entry &entry) noexcept;

  Device &device_;
  std::atomic<bool> sharesHostMemory_ = false;
  std::size_t guardingJobs_ = 0;
  // The jobs that no thread waits for.
  Job *detachedJobs_ = nullptr;
  EntryIndex index_;
  Attachments attachments_;
};

} // namespace ferry
