#pragma once

#include "check/accesses.h"
#include "check/page_watch.h"
#include "check/unmapped.h"

namespace ferry::check {

// What the bytes themselves tell, in any program: guard zones, the fill, and the contents at the last transfer.
class Contents {
public:
  Contents(Accesses &accesses, Unmapped &unmapped, Findings &findings)
      : accesses_(accesses), unmapped_(unmapped), findings_(findings) {}

  static void regionMade(const Region &region);
  void checkGuards(const Region &region, const Where &where);

  // The ranges are in the region's host addresses.
  static void remember(Region &region, HostRange range);
  void beforeCopyOut(Region &region, HostRange range, HostAddress to, const Where &where);
  // An image's variable starts with the value that the host's had when the program started.
  void adoptImageVariable(Region &region);

  // `thorough` is for the launches that can afford to compare large regions and to watch pages.
  void beforeKernel(const Kernel &kernel, bool thorough, bool alone);
  void afterKernel(const Kernel &kernel);
  // What is watched may no longer be so, since another construct has begun.
  void abandonWatch();

private:
  struct Suspicion {
    Kind kind;
    std::shared_ptr<Region> region;
  };
  // Host memory that a kernel was given a pointer to, as it was before.
  struct Snapshot {
    HostAddress begin;
    std::vector<std::uint8_t> bytes;
  };

  void suspectStale(Region &region, HostAddress first);
  void suspectUnwritten(Region &region);
  void suspectHostMemory(const Part &pointer);
  void reportTouch(const watch::Span &span, const Suspicion &suspicion);
  void checkLostWrites(Region &region, HostRange range, const Where &where);
  void checkFill(const Region &region, HostRange range, HostAddress to, const Where &where);

  Accesses &accesses_;
  Unmapped &unmapped_;
  Findings &findings_;

  const Kernel *watching_ = nullptr;
  std::vector<watch::Span> spans_;
  std::vector<Suspicion> suspicions_;
  std::vector<Snapshot> snapshots_;
};

} // namespace ferry::check
