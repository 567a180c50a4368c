#pragma once

#include <cstdint>
#include <optional>

namespace ferry::gpu {

// What the environment asks of a GPU. docs/gpus.md lists the variables.
struct Settings {
  std::optional<std::size_t> stackBytes, heapBytes;
  std::uint32_t dynamicSharedBytes = 0;
  std::uint32_t debugKinds = 0;
  // These two stand in for missing clauses; zero if unset.
  std::uint32_t teams = 0, threadLimit = 0;
  std::uint32_t leastThreadsForShortLoops = 32;
  bool reuseTeams = true;

  static Settings fromEnvironment();
};

} // namespace ferry::gpu
