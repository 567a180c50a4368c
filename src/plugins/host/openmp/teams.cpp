#include "host/openmp/teams.h"

#include "support/analysis.h"
#include "support/report.h"

#include <ferry/error.h>
#include <llvm/ADT/SmallVector.h>

#include <chrono>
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
  const auto entry = +[](const ThreadId *thread, const int *number, const Work *each) {
    if (checking) [[unlikely]]
      checking->threadJoinsKernel();
    (*each)(*thread, *number);
  };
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

LoopHistory::Duration timeOf(Body body) {
  const auto start = std::chrono::steady_clock::now();
  body();
  return std::chrono::steady_clock::now() - start;
}

// Without a clause, a team's thread limit is the implementation's choice. It is one for a loop that is very short.
void runLoopInOneTeam(Team team, Body body) {
  LoopHistory &history = team.loop->history;
  const int threads = team.threadLimit;
  const TeamScope scope(team);
  if (history.runsAlone(team.loop->tripCount)) {
    team.threadLimit = team.threadBudget = 1;
    return history.recordAlone(threads, timeOf(body));
  }
  LoopHistory::Duration share{};
  team.timeInParallel = &share;
  const LoopHistory::Duration whole = timeOf(body);
  history.recordShared(team.loop->tripCount, threads, share, whole);
}

[[gnu::noinline]] void runApartFromHostTeam(Team team, Body body) {
  const SerialRegion alone;
  hideOuterLevels(team);
  const TeamScope scope(team);
  body();
}

} // namespace

thread_local constinit const Team *currentTeam = &loneTeam;

void runTargetRegion(const Team &team, Body body) {
  if (libomp.getLevel() != 0) return runApartFromHostTeam(team, body);
  const TeamScope scope(team);
  body();
}

void runTeams(TeamsClauses clauses, int usualCount, Body body) {
  if (clauses.count <= 0) clauses.count = libomp.getMaxTeams();
  if (clauses.count <= 0) clauses.count = usualCount;
  if (clauses.threadLimit <= 0) clauses.threadLimit = libomp.getTeamsThreadLimit();
  if (clauses.threadLimit <= 0) clauses.threadLimit = unlimited;

  // Programs that were tuned for a GPU ask for far more teams and threads than would help here.
  Team team = *currentTeam;
  const int cores = std::min(libomp.getMaxThreads(), libomp.getThreadLimit());
  const int atOnce = std::min(clauses.count, cores);
  team.count = team.loop && !team.loop->seesTeamCount ? atOnce : clauses.count;
  team.threadLimit = team.threadBudget = std::min(clauses.threadLimit, cores / atOnce);

  if (team.count == 1) {
    if (team.loop && clauses.threadLimit == unlimited && cores > 1) return runLoopInOneTeam(team, body);
    const TeamScope scope(team);
    return body();
  }
  SpinLock reductionLock;
  team.reductionLock = &reductionLock;
  fork(&nowhere, atOnce, [&](ThreadId, int) { runShareOfLeague(team, body); });
}

void runParallel(const Location *location, int threads, AnyFunction outlined, Words captures) {
  Team team = *currentTeam;
  if (threads > 1) team.keepThreads();
  LoopHistory::Duration *const time = std::exchange(team.timeInParallel, nullptr);
  const int usual = libomp.getMaxThreads(), granted = std::min(threads > 0 ? threads : usual, team.threadBudget);
  if (team.threadBudget != unlimited) team.threadBudget /= granted;

  const TeamScope scope(team);
  if (granted == 1) {
    const SerialRegion alone;
    return callOutlined(outlined, alone.thread(), 0, captures);
  }
  fork(location, granted == usual ? 0 : granted, [&team, outlined, captures, time](ThreadId thread, int number) {
    // A worker keeps it on return: it runs the region's remaining tasks in the barrier after that.
    currentTeam = &team;
    const auto work = [&] { callOutlined(outlined, thread, number, captures); };
    if (number == 0 && time)
      *time += timeOf(work);
    else
      work();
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
