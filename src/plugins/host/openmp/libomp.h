// The host's OpenMP library, which lends CPU devices its threads, barriers and tasks.
#pragma once

#include <cstddef>
#include <cstdint>

namespace ferry::host {

// libomp's `ident_t`.
struct Location {
  std::int32_t reserved1 = 0, flags = 2, reserved2 = 0, reserved3 = 0;
  const char *source = ";unknown;unknown;0;0;;";
};

// libomp's number for a thread, unique in the process.
enum class ThreadId : std::int32_t {};

struct Libomp {
  using Reduce = int(const Location *, ThreadId, int count, std::size_t bytes, void *values, void *combine, void *lock);
  using EndReduce = void(const Location *, ThreadId, void *lock);

  ThreadId (*globalThreadNum)(const Location *);
  void (*forkCall)(const Location *, int count, void (*body)(), ...);
  void (*pushNumThreads)(const Location *, ThreadId, int);
  void (*serializedParallel)(const Location *, ThreadId);
  void (*endSerializedParallel)(const Location *, ThreadId);
  void (*barrier)(const Location *, ThreadId);
  Reduce *reduce, *reduceNowait;
  EndReduce *endReduce, *endReduceNowait;

  int (*getThreadNum)(), (*getNumThreads)(), (*getMaxThreads)(), (*getThreadLimit)();
  int (*getLevel)(), (*getActiveLevel)(), (*getMaxActiveLevels)();
  int (*getMaxTeams)(), (*getTeamsThreadLimit)();
  int (*getAncestorThreadNum)(int), (*getTeamSize)(int);
  void (*setMaxActiveLevels)(int);
};

// Null until `findLibomp` has returned.
extern constinit Libomp libomp;

// Throws if there is none. Calls the dynamic loader, so no lock may be held.
void findLibomp();

} // namespace ferry::host
