// The calls for teams, distribute, parallel and reductions that compilers also make on the host.
#include "host/openmp/imports.h"
#include "host/openmp/teams.h"

#include <llvm/ADT/SmallVector.h>
#include <llvm/ADT/StringSwitch.h>

#include <cstdarg>
#include <utility>

namespace ferry::host {
namespace {

// Clauses arrive in a call of their own, just before their construct.
thread_local constinit TeamsClauses nextTeams;
thread_local constinit int nextThreads = 0;

void pushTeams(const Location *, ThreadId, int count, int threadLimit) { nextTeams = {count, threadLimit}; }

void pushTeamsRange(const Location *, ThreadId, int least, int most, int threadLimit) {
  nextTeams = {least > 0 ? std::max(least, std::min(most, libomp.getMaxThreads())) : most, threadLimit};
}

void pushThreads(const Location *, ThreadId, int count) { nextThreads = count; }

using Captures = llvm::SmallVector<std::uintptr_t, 32>;

Captures readCaptures(int count, va_list list) {
  Captures captures;
  for (int i = 0; i < count; ++i) captures.push_back(va_arg(list, std::uintptr_t));
  return captures;
}

void forkTeams(const Location *location, int count, AnyFunction outlined, ...) {
  va_list list;
  va_start(list, outlined);
  const Captures captures = readCaptures(count, list);
  va_end(list);
  runTeams(std::exchange(nextTeams, {}), 1,
           [&] { callOutlined(outlined, libomp.globalThreadNum(location), 0, captures); });
}

void forkCall(const Location *location, int count, AnyFunction outlined, ...) {
  va_list list;
  va_start(list, outlined);
  const Captures captures = readCaptures(count, list);
  va_end(list);
  runParallel(location, std::exchange(nextThreads, 0), outlined, captures);
}

// `parallel if(false)`, which drops its `num_threads` clause.
void serializedParallel(const Location *location, ThreadId thread) {
  nextThreads = 0;
  libomp.serializedParallel(location, thread);
}

// libomp's numbers for the two kinds of `dist_schedule`, and its mark on the location of a distribute loop.
constexpr int distributeChunks = 91, distributeEvenly = 92, scheduleModifiers = 3 << 29, distributeFlag = 0x800;

// Narrows the bounds to this team's first chunk. The caller moves them on by `stride` until they pass the end.
// Compilers number a distribute loop's iterations upwards in steps of one.
template <class Index, class Step>
bool distribute(bool inChunks, Index &lower, Index &upper, Step &stride, Step requestedChunk) {
  stride = 1;
  if (upper < lower) return false;
  const std::uint64_t total = static_cast<std::uint64_t>(upper - lower) + 1;
  const std::uint64_t team = currentTeam->number, teams = currentTeam->count;

  Share first = Share::of(total, team, teams);
  bool hasLast = first.begin < total && first.end == total;
  stride = static_cast<Step>(total);
  if (inChunks) {
    const std::uint64_t chunk = std::min<std::uint64_t>(std::max<Step>(requestedChunk, 1), total);
    const std::uint64_t chunks = (total - 1) / chunk + 1;
    first = {std::min(team * chunk, total), std::min((team + 1) * chunk, total)};
    hasLast = team == (chunks - 1) % teams;
    stride = static_cast<Step>(chunk * std::min(chunks, teams));
  }
  upper = static_cast<Index>(lower + first.end - 1);
  lower = static_cast<Index>(lower + first.begin);
  return hasLast;
}

template <class Index, auto Libomp::*AmongThreads, class Step = std::make_signed_t<Index>>
void staticInit(const Location *location, ThreadId thread, int schedule, int *isLast, Index *lower, Index *upper,
                Step *stride, Step increment, Step chunk) {
  const int kind = schedule & ~scheduleModifiers;
  if (kind != distributeChunks && kind != distributeEvenly)
    return (libomp.*AmongThreads)(location, thread, schedule, isLast, lower, upper, stride, increment, chunk);
  *isLast = distribute(kind == distributeChunks, *lower, *upper, *stride, chunk);
}

void staticFini(const Location *location, ThreadId thread) {
  if ((location->flags & distributeFlag) == 0) libomp.staticFini(location, thread);
}

// libomp keeps the threads of one team apart, but knows nothing of the other teams, which add to the same variable.
constexpr int combineWithoutAtomics = 1;
thread_local constinit SpinLock *heldForReduction = nullptr;

template <auto Libomp::*AmongThreads>
int reduce(const Location *location, ThreadId thread, int count, std::size_t bytes, void *values, void *combine,
           void *lock) {
  const int method = (libomp.*AmongThreads)(location, thread, count, bytes, values, combine, lock);
  if (method == combineWithoutAtomics && currentTeam->reductionLock) {
    heldForReduction = currentTeam->reductionLock;
    heldForReduction->lock();
  }
  return method;
}

template <auto Libomp::*AmongThreads> void endReduce(const Location *location, ThreadId thread, void *lock) {
  if (heldForReduction) std::exchange(heldForReduction, nullptr)->unlock();
  (libomp.*AmongThreads)(location, thread, lock);
}

} // namespace

AnyFunction findConstructEntry(std::string_view name) {
  return llvm::StringSwitch<AnyFunction>(name)
      .Case("__kmpc_push_num_teams", anyFunction(&pushTeams))
      .Case("__kmpc_push_num_teams_51", anyFunction(&pushTeamsRange))
      .Case("__kmpc_push_num_threads", anyFunction(&pushThreads))
      .Case("__kmpc_fork_teams", anyFunction(&forkTeams))
      .Case("__kmpc_fork_call", anyFunction(&forkCall))
      .Case("__kmpc_serialized_parallel", anyFunction(&serializedParallel))
      .Case("__kmpc_for_static_init_4", anyFunction(&staticInit<std::int32_t, &Libomp::staticInit4>))
      .Case("__kmpc_for_static_init_4u", anyFunction(&staticInit<std::uint32_t, &Libomp::staticInit4u>))
      .Case("__kmpc_for_static_init_8", anyFunction(&staticInit<std::int64_t, &Libomp::staticInit8>))
      .Case("__kmpc_for_static_init_8u", anyFunction(&staticInit<std::uint64_t, &Libomp::staticInit8u>))
      .Case("__kmpc_for_static_fini", anyFunction(&staticFini))
      .Case("__kmpc_reduce", anyFunction(&reduce<&Libomp::reduce>))
      .Case("__kmpc_reduce_nowait", anyFunction(&reduce<&Libomp::reduceNowait>))
      .Case("__kmpc_end_reduce", anyFunction(&endReduce<&Libomp::endReduce>))
      .Case("__kmpc_end_reduce_nowait", anyFunction(&endReduce<&Libomp::endReduceNowait>))
      .Default(nullptr);
}

} // namespace ferry::host
