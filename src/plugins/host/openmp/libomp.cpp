#include "host/openmp/libomp.h"

#include "support/fail.h"
#include "support/spin_lock.h"

#include <dlfcn.h>

#include <mutex>

namespace ferry::host {

constinit Libomp libomp{};

namespace {

constinit std::atomic<bool> found = false;
constinit SpinLock publishing;

// The library that the program's own parallel regions use. GCC's may be loaded too, and has routines of equal names.
// The handle is never closed, so that the library outlives the shared object that brought it in.
void *openLibrary() {
  Dl_info owner{};
  const void *fork = dlsym(RTLD_DEFAULT, "__kmpc_fork_call");
  void *library = dlopen(fork && dladdr(fork, &owner) ? owner.dli_fname : "libomp.so.5", RTLD_LAZY);
  if (!library) fail(Error::Kind::Unavailable, "the CPU device needs LLVM's OpenMP library: {}", dlerror());
  return library;
}

struct Lookup {
  void *library;

  template <class Function> void operator()(Function *&function, const char *name) const {
    function = reinterpret_cast<Function *>(dlsym(library, name));
    if (!function) fail(Error::Kind::Unavailable, "the CPU device needs a newer OpenMP library: {}", dlerror());
  }
};

} // namespace

void findLibomp() {
  if (found) return;
  const Lookup find{openLibrary()};
  Libomp table{};
  find(table.globalThreadNum, "__kmpc_global_thread_num");
  find(table.forkCall, "__kmpc_fork_call");
  find(table.pushNumThreads, "__kmpc_push_num_threads");
  find(table.serializedParallel, "__kmpc_serialized_parallel");
  find(table.endSerializedParallel, "__kmpc_end_serialized_parallel");
  find(table.barrier, "__kmpc_barrier");
  find(table.reduce, "__kmpc_reduce");
  find(table.reduceNowait, "__kmpc_reduce_nowait");
  find(table.endReduce, "__kmpc_end_reduce");
  find(table.endReduceNowait, "__kmpc_end_reduce_nowait");
  find(table.getThreadNum, "omp_get_thread_num");
  find(table.getNumThreads, "omp_get_num_threads");
  find(table.getMaxThreads, "omp_get_max_threads");
  find(table.getThreadLimit, "omp_get_thread_limit");
  find(table.getLevel, "omp_get_level");
  find(table.getActiveLevel, "omp_get_active_level");
  find(table.getMaxActiveLevels, "omp_get_max_active_levels");
  find(table.getMaxTeams, "omp_get_max_teams");
  find(table.getTeamsThreadLimit, "omp_get_teams_thread_limit");
  find(table.getAncestorThreadNum, "omp_get_ancestor_thread_num");
  find(table.getTeamSize, "omp_get_team_size");
  find(table.setMaxActiveLevels, "omp_set_max_active_levels");

  const std::scoped_lock lock(publishing);
  if (found) return;
  libomp = table;
  found = true;
}

} // namespace ferry::host
