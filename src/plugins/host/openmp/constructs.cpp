// The calls for teams, parallel regions, static loops and reductions that compilers also make on the host.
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

// libomp's numbers. Any other static schedule gives chunks to threads.
enum class Schedule { EvenlyAmongThreads = 34, ChunksAmongTeams = 91, EvenlyAmongTeams = 92 };
constexpr int scheduleModifiers = 3 << 29;

// Narrows the bounds to the caller's first chunk. It moves them on by `stride` until they pass the end.
// Compilers number a loop's iterations upwards in steps of one.
template <class Index, class Step = std::make_signed_t<Index>>
void staticInit(const Location *, ThreadId, int scheduleBits, int *isLast, Index *lower, Index *upper, Step *stride,
                Step /*increment*/, Step requestedChunk) {
  *isLast = 0;
  *stride = 1;
  if (*upper < *lower) return;
  const auto schedule = static_cast<Schedule>(scheduleBits & ~scheduleModifiers);
  const bool amongTeams = schedule == Schedule::ChunksAmongTeams || schedule == Schedule::EvenlyAmongTeams;
  const std::uint64_t worker = amongTeams ? currentTeam->number : libomp.getThreadNum();
  const std::uint64_t workers = amongTeams ? currentTeam->count : libomp.getNumThreads();
  const std::uint64_t total = static_cast<std::uint64_t>(*upper - *lower) + 1;

  Share first{};
  if (schedule == Schedule::EvenlyAmongThreads || schedule == Schedule::EvenlyAmongTeams) {
    first = Share::of(total, worker, workers);
    *isLast = first.begin < total && first.end == total;
    *stride = static_cast<Step>(total);
  } else {
    const std::uint64_t chunk = std::min<std::uint64_t>(std::max<Step>(requestedChunk, 1), total);
    const std::uint64_t chunks = (total - 1) / chunk + 1;
    first = {std::min(worker * chunk, total), std::min((worker + 1) * chunk, total)};
    *isLast = worker == (chunks - 1) % workers;
    *stride = static_cast<Step>(chunk * std::min(chunks, workers));
  }
  *upper = static_cast<Index>(*lower + first.end - 1);
  *lower = static_cast<Index>(*lower + first.begin);
}

void staticFini(const Location *, ThreadId) {}

// libomp keeps the threads of one team apart, but knows nothing of the other teams, which add to the same variable.
constexpr int combineWithoutAtomics = 1;
thread_local constinit SpinLock *heldForReduction = nullptr;

template <auto Libomp::*AmongThreads>
int reduce(const Location *location, ThreadId thread, int count, std::size_t bytes, void *values, void *combine,
           void *lock) {
  currentTeam->keepThreads();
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
      .Case("__kmpc_for_static_init_4", anyFunction(&staticInit<std::int32_t>))
      .Case("__kmpc_for_static_init_4u", anyFunction(&staticInit<std::uint32_t>))
      .Case("__kmpc_for_static_init_8", anyFunction(&staticInit<std::int64_t>))
      .Case("__kmpc_for_static_init_8u", anyFunction(&staticInit<std::uint64_t>))
      .Case("__kmpc_for_static_fini", anyFunction(&staticFini))
      .Case("__kmpc_reduce", anyFunction(&reduce<&Libomp::reduce>))
      .Case("__kmpc_reduce_nowait", anyFunction(&reduce<&Libomp::reduceNowait>))
      .Case("__kmpc_end_reduce", anyFunction(&endReduce<&Libomp::endReduce>))
      .Case("__kmpc_end_reduce_nowait", anyFunction(&endReduce<&Libomp::endReduceNowait>))
      .Default(nullptr);
}

} // namespace ferry::host
