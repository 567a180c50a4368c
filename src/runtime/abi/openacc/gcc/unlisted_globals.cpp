#include "abi/openacc/gcc/unlisted_globals.h"

#include "support/report.h"

namespace ferry::acc::gcc {

MapFlags allowForUnlistedGlobal(Accelerator &accelerator, const Construct &construct, HostRange data,
                                HostRange descriptor, MapFlags flags) {
  DataEnvironment &environment = accelerator.device().environment;
  const HostRange global = descriptor.empty() ? data : descriptor;
  if (!accelerator.mayBeUnlisted(global.begin) || environment.find(HostRange::of(data.begin, 0)) ||
      environment.find(global))
    return flags;

  if (static constinit std::atomic<bool> warned = false; !warned.exchange(true))
    report(Severity::Warning, construct.site,
           "a global that must be present here is not, so Ferry takes it for one of a 'declare' directive\n"
           "this GCC does not list those; build with the flags of 'ferry flags', and Ferry can tell");
  // A section does not give the size of its variable, so the host's copy serves the device too.
  if (descriptor.empty()) return flags.without(Map::Present) | Map::NoCreate;
  accelerator.declareUnlisted(construct, descriptor);
  return flags;
}

} // namespace ferry::acc::gcc
