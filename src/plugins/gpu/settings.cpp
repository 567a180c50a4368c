#include "gpu/settings.h"

#include "support/environment.h"

#include <algorithm>

namespace ferry::gpu {

Settings Settings::fromEnvironment() {
  const auto number = [](const char *variable, std::int64_t least, std::uint32_t otherwise) {
    return static_cast<std::uint32_t>(environment::integer(variable, least, INT32_MAX).value_or(otherwise));
  };
  const Settings defaults;
  return {.stackBytes = environment::bytes("LIBOMPTARGET_STACK_SIZE"),
          .heapBytes = environment::bytes("LIBOMPTARGET_HEAP_SIZE"),
          .dynamicSharedBytes = static_cast<std::uint32_t>(
              std::min<size_t>(environment::bytes("LIBOMPTARGET_SHARED_MEMORY_SIZE").value_or(0), UINT32_MAX)),
          .debugKinds = number("LIBOMPTARGET_DEVICE_RTL_DEBUG", 0, 0),
          .teams = number("OMP_NUM_TEAMS", 0, 0),
          .threadLimit = number("OMP_TEAMS_THREAD_LIMIT", 0, 0),
          .leastThreadsForShortLoops =
              number("LIBOMPTARGET_MIN_THREADS_FOR_LOW_TRIP_COUNT", 1, defaults.leastThreadsForShortLoops),
          .reuseTeams =
              environment::flag("LIBOMPTARGET_REUSE_BLOCKS_FOR_HIGH_TRIP_COUNT").value_or(defaults.reuseTeams)};
}

} // namespace ferry::gpu
