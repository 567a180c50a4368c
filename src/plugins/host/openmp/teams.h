// Teams on the CPU device. A league is one of libomp's parallel regions, in which each thread runs some teams in turn.
// That costs half of libomp's own teams construct, and gives a program all the teams that it asks for.
#pragma once

#include "host/openmp/libomp.h"
#include "host/openmp/loop_history.h"
#include "host/word_call.h"
#include "support/spin_lock.h"

#include <llvm/ADT/STLFunctionalExtras.h>

#include <limits>

namespace ferry::host {

inline constexpr int unlimited = std::numeric_limits<int>::max();

// A launch of a kernel that is one distribute loop.
struct LoopLaunch {
  LoopHistory &history;
  std::uint64_t tripCount;
  // Whether the code could tell one number of teams from another.
  bool seesTeamCount;
};

// Where a thread that runs device code stands.
struct Team {
  int number = 0, count = 1;
  int threadLimit = unlimited;
  // This thread's share of the limit, for the parallel regions that it starts.
  int threadBudget = unlimited;
  // How many of libomp's parallel regions are around the team. Device code does not see them.
  int outerLevels = 0, outerActiveLevels = 0;
  // Set while other teams run at the same time.
  SpinLock *reductionLock = nullptr;
  // Null in any other kernel.
  const LoopLaunch *loop = nullptr;
  // If set, sums up how long this thread works in the parallel regions that it starts.
  LoopHistory::Duration *timeInParallel = nullptr;

  void keepThreads() const {
    if (loop) loop->history.keepThreads();
  }
};

extern thread_local constinit const Team *currentTeam;

// Zero where the program has no clause.
struct TeamsClauses {
  int count = 0, threadLimit = 0;
};

using Body = llvm::function_ref<void()>;

// Runs the body as a device's initial thread, apart from any parallel region of the host.
void runTargetRegion(const Team &team, Body body);
// Runs the body once for each team. `usualCount` applies where neither a clause nor a setting gives one.
void runTeams(TeamsClauses clauses, int usualCount, Body body);
// Calls `outlined` on each thread of a new parallel region. `threads` is not positive where there is no clause.
void runParallel(const Location *location, int threads, AnyFunction outlined, Words captures);
// Calls a compiler's outlined region on this thread alone.
void callOutlined(AnyFunction outlined, ThreadId thread, int threadNumber, Words captures) noexcept;

// Part `index` of `parts` nearly equal, consecutive parts of the numbers below `total`.
struct Share {
  std::uint64_t begin, end;

  static constexpr Share of(std::uint64_t total, std::uint64_t index, std::uint64_t parts) {
    const std::uint64_t least = total / parts, larger = total % parts;
    const std::uint64_t begin = index * least + std::min(index, larger);
    return {begin, begin + least + (index < larger ? 1 : 0)};
  }
};

} // namespace ferry::host
