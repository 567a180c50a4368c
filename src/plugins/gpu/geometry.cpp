#include "gpu/geometry.h"

#include <bit>

namespace ferry::gpu {
namespace {

using std::uint64_t;

uint64_t divideRoundingUp(uint64_t amount, uint64_t parts) { return amount == 0 ? 0 : (amount - 1) / parts + 1; }

const char *nameOf(ExecutionMode mode) {
  switch (mode) {
  case ExecutionMode::Bare: return "BARE";
  case ExecutionMode::Generic: return "Generic";
  case ExecutionMode::Spmd: return "SPMD";
  case ExecutionMode::GenericSpmd: return "Generic-SPMD";
  case ExecutionMode::SpmdNoLoop: return "SPMD-No-Loop";
  }
  return "unknown";
}

uint64_t chooseThreads(uint64_t requested, const KernelConfiguration &kernel, uint64_t most, const Traits &traits,
                       const Settings &settings) {
  const uint64_t mainWarp = kernel.mode == ExecutionMode::Generic ? traits.warpSize : 0;
  if (kernel.maxThreads > 0) most = std::min<uint64_t>(most, kernel.maxThreads);
  if (requested > 0) return std::min(most, requested + mainWarp);
  if (settings.threadLimit > 0) most = std::min(most, settings.threadLimit + mainWarp);
  return std::min<uint64_t>(most, std::max<std::int64_t>(kernel.minThreads, traits.defaultThreads));
}

// A short loop is spread over more teams of fewer threads, so that it reaches more of the GPU.
uint64_t threadsForLoop(uint64_t tripCount, uint64_t threads, const Traits &traits, const Settings &settings) {
  const uint64_t share = divideRoundingUp(tripCount, traits.defaultTeams);
  if (share >= threads) return threads;
  return std::min(threads, std::max<uint64_t>(std::bit_ceil(share), settings.leastThreadsForShortLoops));
}

} // namespace

Geometry chooseGeometry(const plugin::Launch &launch, const KernelConfiguration &kernel, std::uint32_t maxThreads,
                        const Traits &traits, const Settings &settings) {
  Geometry geometry{.mode = nameOf(kernel.mode)};
  if (kernel.mode == ExecutionMode::Bare) {
    for (size_t axis = 0; axis < geometry.teams.size(); ++axis) {
      geometry.teams[axis] = std::max(launch.teams[axis], 1U);
      geometry.threads[axis] = std::max(launch.threads[axis], 1U);
    }
    return geometry;
  }

  uint64_t threads = chooseThreads(launch.threads[0], kernel, maxThreads, traits, settings);
  uint64_t teams = launch.teams[0];
  if (teams == 0 && kernel.mode == ExecutionMode::SpmdNoLoop) {
    teams = std::max<uint64_t>(divideRoundingUp(launch.tripCount, threads), 1);
  } else if (teams == 0) {
    teams = launch.tripCount > 0 ? launch.tripCount : traits.defaultTeams;
    if (launch.tripCount > 0 && kernel.mode == ExecutionMode::Spmd) {
      if (launch.threads[0] == 0) threads = threadsForLoop(launch.tripCount, threads, traits, settings);
      teams = divideRoundingUp(launch.tripCount, threads);
    }
    if (settings.reuseTeams) teams = std::min<uint64_t>(teams, traits.defaultTeams);
    if (settings.teams > 0) teams = std::min<uint64_t>(teams, settings.teams);
  }
  geometry.teams[0] = std::min<uint64_t>(teams, traits.maxTeams);
  geometry.threads[0] = threads;
  return geometry;
}

} // namespace ferry::gpu
