#pragma once

#include "check/findings.h"
#include "check/host_storage.h"

namespace ferry::check {

// Whether the host's storage is as large and lives as long as its mappings, and whether these end. It reads no
// device memory, so it serves every device.
class Lifetimes {
public:
  Lifetimes(const Regions &regions, Findings &findings) : regions_(regions), findings_(findings) {}

  void regionMade(Region &region);
  static void referenceTaken(Region &region, const Where &where);
  static void referenceDropped(Region &region);

  void storageFreed(HostRange range, HostAddress code);
  void scopeEnded(HostRange range, HostAddress code);
  // Looks at the frames of the calling thread that hold mapped variables.
  void constructBegins();
  void programEnds();

private:
  // A function has returned if its return address is no longer in its place.
  struct FrameMark {
    std::weak_ptr<Region> region;
    const Stack *stack;
    HostAddress slot, inFunction;
    std::uintptr_t returnAddress;
    Occasions unwindings;

    bool hasReturned();
  };
  struct EndedScope {
    std::shared_ptr<Region> region;
    Place place;
    // Only the function is known, not the line where the scope ended.
    bool functionOnly;
  };

  void checkExtent(Region &region, const Part &part, std::optional<HostRange> block);
  void markFrame(Region &region, const Stack &stack);
  void checkFrames();
  void report(const EndedScope &scope);

  const Regions &regions_;
  Findings &findings_;
  std::vector<FrameMark> frames_;
  // Held back until it is clear that this is not just the end of the program.
  std::vector<EndedScope> endedScopes_;
};

} // namespace ferry::check
