#include "host/openmp/teams.h"

#include "support/report.h"

#include <ferry/error.h>
#include <llvm/ADT/SmallVector.h>

#include <utility>

namespace ferry::host {
namespace {

constexpr Team loneTeam;
constexpr Location nowhere;

class TeamScope {
public:
  explicit TeamScope(const Team &team) : outer_(std::exchange(currentTeam, &team)) {}
  TeamScope(const TeamScope &) = delete;
  ~TeamScope() { currentTeam = outer_; }

private:
  const Team *outer_;
};

// A parallel region of this thread alone. Barriers, worksharing and tasks inside it leave the threads around it be.
class SerialRegion {
public:
  SerialRegion() : thread_(libomp.globalThreadNum(&nowhere)) { libomp.serializedParallel(&nowhere, thread_); }
  SerialRegion(const SerialRegion &) = delete;
  ~SerialRegion() { libomp.endSerializedParallel(&nowhere, thread_); }

  ThreadId thread() const { return thread_; }

private:
  ThreadId thread_;
};

void hideOuterLevels(Team &team) {
  team.outerLevels = libomp.getLevel();
  team.outerActiveLevels = libomp.getActiveLevel();
}

// `threads` is zero for libomp's usual number.
template <class Work> void fork(const Location *location, int threads, const Work &work) {
  if (threads != 0) libomp.pushNumThreads(location, libomp.globalThreadNum(location), threads);
  const auto entry = +[](const ThreadId *thread, const int *number, const Work *each) { (*each)(*thread, *number); };
  libomp.forkCall(location, 1, reinterpret_cast<AnyFunction>(entry), &work);
}

// This thread's share of the league's teams.
void runShareOfLeague(Team team, Body body) {
  const Share share = Share::of(team.count, libomp.getThreadNum(), libomp.getNumThreads());
  const SerialRegion alone;
  const int hostActiveLevels = team.outerActiveLevels;
  hideOuterLevels(team);
  // The league must not use up the level of parallelism that is meant for the teams' threads.
  if (const int allowed = libomp.getMaxActiveLevels(); team.outerActiveLevels > hostActiveLevels && allowed < unlimited)
    libomp.setMaxActiveLevels(allowed + 1);

  const TeamScope scope(team);
  for (team.number = static_cast<int>(share.begin); std::cmp_less(team.number, share.end); ++team.number) body();
}

[[gnu::noinline]] void runApartFromHostTeam(Team &team, Body body) {
  const SerialRegion alone;
  hideOuterLevels(team);
  body();
}

} // namespace

thread_local constinit const Team *currentTeam = &loneTeam;

void runTargetRegion(Team team, Body body) {
  const TeamScope scope(team);
  if (libomp.getLevel() != 0) return runApartFromHostTeam(team, body);
  body();
}

void runTeams(TeamsClauses clauses, int usualCount, Body body) {
  if (clauses.count <= 0) clauses.count = libomp.getMaxTeams();
  if (clauses.count <= 0) clauses.count = usualCount;
  if (clauses.threadLimit <= 0) clauses.threadLimit = libomp.getTeamsThreadLimit();
  if (clauses.threadLimit <= 0) clauses.threadLimit = unlimited;

  // Programs that were tuned for a GPU ask for far more teams and threads than would help here.
  Team team = *currentTeam;
  const int cores = libomp.getMaxThreads(), atOnce = std::min(clauses.count, cores);
  team.count = team.seesTeamCount ? clauses.count : atOnce;
  team.threadLimit = team.threadBudget = std::min(clauses.threadLimit, cores / atOnce);

  if (team.count == 1) {
    const TeamScope scope(team);
    return body();
  }
  SpinLock reductionLock;
  team.reductionLock = &reductionLock;
  fork(&nowhere, atOnce, [&](ThreadId, int) { runShareOfLeague(team, body); });
}

void runParallel(const Location *location, int threads, AnyFunction outlined, Words captures) {
  Team team = *currentTeam;
  const int usual = libomp.getMaxThreads(), granted = std::min(threads > 0 ? threads : usual, team.threadBudget);
  if (team.threadBudget != unlimited) team.threadBudget /= granted;

  const TeamScope scope(team);
  if (granted == 1) {
    const SerialRegion alone;
    return callOutlined(outlined, alone.thread(), 0, captures);
  }
  fork(location, granted == usual ? 0 : granted, [&team, outlined, captures](ThreadId thread, int number) {
    // A worker keeps it on return: it runs the region's remaining tasks in the barrier after that.
    currentTeam = &team;
    callOutlined(outlined, thread, number, captures);
  });
}

void callOutlined(AnyFunction outlined, ThreadId thread, int threadNumber, Words captures) noexcept {
  llvm::SmallVector<std::uintptr_t, 32> words{reinterpret_cast<std::uintptr_t>(&thread),
                                              reinterpret_cast<std::uintptr_t>(&threadNumber)};
  words.append(captures.begin(), captures.end());
  try {
    callWithWords(outlined, words);
  } catch (const Error &error) {
    // In the middle of a kernel there is nobody to return the failure to.
    report(Severity::Error, {}, error.what());
    std::abort();
  }
}

} // namespace ferry::host
