#include "check/checker.h"
#include "debuginfo/debug_info.h"
#include "profile/profiler.h"
#include "support/analysis.h"
#include "support/environment.h"
#include "support/report.h"

namespace ferry {
namespace {

// The runtime has a C++ library of its own, so no exception may reach it.
template <class Start> observe::Listener *orWarn(Start start) noexcept {
  try {
    return &start();
  } catch (const std::exception &error) {
    report(Severity::Warning, {}, error.what());
    return nullptr;
  }
}

observe::Listener *startCheck() noexcept {
  return orWarn([]() -> auto & { return check::Checker::start(*environment::text(Analysis::checkVariable)); });
}

observe::Listener *startProfile() noexcept { return orWarn(profile::Profiler::start); }

Place placeOfCall(HostAddress address) noexcept { return debuginfo::placeOfCall(address); }

} // namespace

extern "C" [[gnu::visibility("default")]] constinit const Analysis __ferry_analysis{
    placeOfCall, startCheck, startProfile, check::watch::threadJoins};

// Stands in for the runtime's, which would come back to this library.
const Analysis *Analysis::load() { return &__ferry_analysis; }

} // namespace ferry
