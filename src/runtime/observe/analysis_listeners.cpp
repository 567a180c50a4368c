#include "observe/analysis_listeners.h"

#include "device/guard_zones.h"
#include "observe/events.h"
#include "support/analysis.h"
#include "support/environment.h"
#include "support/report.h"

#include <dlfcn.h>

namespace ferry::observe {
namespace {

bool start(const char *variable, decltype(&Analysis::startCheck) starter) {
  if (!environment::text(variable)) return false;
  const Analysis *analysis = Analysis::load();
  if (!analysis) report(Severity::Warning, {}, std::string(variable) + " has no effect: " + dlerror());
  Listener *listener = analysis ? (analysis->*starter)() : nullptr;
  if (!listener) return false;
  inspectingMemory = true;
  subscribe(*listener);
  return true;
}

} // namespace

void startAnalysis() {
  if (start(Analysis::checkVariable, &Analysis::startCheck)) {
    guardZoneBytes = Analysis::guardBytes;
    checking = Analysis::load();
  }
  start(Analysis::timelineVariable, &Analysis::startProfile);
}

} // namespace ferry::observe
