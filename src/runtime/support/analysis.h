// The checker, the profiler and the reader of debug information are a library of their own, so that a program
// that uses none of them does not load them.
#pragma once

#include "support/source.h"

namespace ferry {

namespace observe {
class Listener;
}

struct Analysis {
  static constexpr const char *fileName = "libferry-analysis.so";
  // The tool sets these to the folder in which it collects the records of a run.
  static constexpr const char *checkVariable = "FERRY_CHECK_RECORDS", *profileVariable = "FERRY_PROFILE_RECORDS";
  static constexpr const char *timelineVariable = "LIBOMPTARGET_PROFILE";
  static constexpr std::size_t guardBytes = 1024;

  // Without a line if the binary has none for it.
  Place (*placeOfReturnAddress)(HostAddress address) noexcept;
  // Null, after a warning, if the listener cannot start.
  observe::Listener *(*startCheck)() noexcept;
  observe::Listener *(*startProfile)() noexcept;
  void (*threadJoinsKernel)() noexcept;

  // From the folder of the runtime. Null if it cannot be loaded; `dlerror` then says why.
  static const Analysis *load();
};

// Set while the checker runs. The CPU device tells it of each thread that it gives a kernel.
inline constinit const Analysis *checking = nullptr;

} // namespace ferry
