#include "platform/fatal.h"

#include "observe/events.h"
#include "support/report.h"

#include <cstdio>
#include <cstdlib>

namespace ferry {

void reportCurrentException(const Construct &construct) noexcept {
  try {
    try {
      throw;
    } catch (const std::bad_alloc &) {
      report(Severity::Error, construct.site, "the host is out of memory");
    } catch (const std::exception &failure) {
      report(Severity::Error, construct.site, failure.what());
    }
  } catch (...) {
    printToStderr("ferry: error: a construct failed, and so did the report of it\n");
  }
}

void abortOnCurrentException(const Construct &construct) noexcept {
  // What the program printed comes before the error, and is not lost.
  std::fflush(nullptr);
  reportCurrentException(construct);
  try {
    observe::emit(observe::Aborting{construct});
  } catch (...) {
    reportCurrentException(construct);
  }
  std::abort();
}

} // namespace ferry
