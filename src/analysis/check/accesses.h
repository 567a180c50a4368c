#pragma once

#include "check/findings.h"
#include "check/states.h"

namespace ferry::check {

// The rules for a program that reports its loads and stores. Libraries report none, so before a byte is called
// stale or unwritten, its value must show that nothing has written it unseen.
class Accesses {
public:
  Accesses(const Regions &regions, Findings &findings) : regions_(regions), findings_(findings) {}

  // What the stores of one instruction to one region do.
  struct DeviceStore {
    const Region *region = nullptr;
    unsigned writer = 0;

    // It changes only the states of these bytes and of their twins on the host.
    void note(HostRange range) const;
  };

  // `code` is the return address that stands for the access. Device accesses are in the device's addresses.
  void hostLoad(HostRange range, HostAddress code);
  void hostStore(HostRange range, HostAddress code, const Region *except = nullptr);
  void deviceLoad(HostRange range, HostAddress code);
  // The result has no region if the store hit none, or met the edge of one.
  DeviceStore deviceStore(HostRange range, HostAddress code);
  bool isWithinStorage(HostRange range) const;

  void regionMade(Region &region);
  void regionGone(Region &region);
  // The ranges are in the region's host addresses.
  void copiedIn(Region &region, HostRange range);
  void copiedOut(Region &region, HostRange range, HostAddress to, const Where &where);
  // The host's bytes differ from the last transfer, although no store to them has been reported.
  void hostChangedUnseen(Region &region, HostRange range);
  // Whatever lives at these addresses next has no history.
  void forget(HostRange range);

private:
  // Host bytes whose state comes from storage that may be gone.
  struct Trace {
    HostRange range;
    std::shared_ptr<const Region> region;
    // In the region's host addresses.
    HostAddress source;
    const Where *copiedAt = nullptr;
  };

  void leaveTrace(Trace trace);
  void eraseTraces(HostRange range);
  const Trace *traceAt(HostAddress address) const;
  bool agree(const Region &region, HostRange host) const;
  bool checkBounds(HostRange range, HostAddress code, bool isStore);
  void checkUnwrittenOnHost(HostRange range, HostAddress code);
  void checkStaleOnHost(HostRange range, HostAddress code);

  const Regions &regions_;
  Findings &findings_;
  // By their ends.
  std::map<HostAddress, Trace> traces_;
};

} // namespace ferry::check
