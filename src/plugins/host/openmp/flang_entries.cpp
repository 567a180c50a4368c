// Flang compiles a region for the CPU as for a GPU, and calls the GPUs' device runtime. These are its entry points.
// libomp lacks them, so they are exported for the image's link. A kernel is entered once for each team, on one thread.
#include "host/openmp/flang_loops.h"
#include "host/openmp/teams.h"

namespace ferry::host {

#pragma GCC visibility push(default)
extern "C" {

// -1 sends the caller into the region; a GPU's other threads would get their number.
int __kmpc_target_init(const void * /*kernelEnvironment*/, void * /*launchEnvironment*/) { return -1; }
void __kmpc_target_deinit() {}

void __kmpc_parallel_60(const Location *location, ThreadId /*thread*/, int condition, int threads, int /*binding*/,
                        AnyFunction outlined, void * /*wrapper*/, const std::uintptr_t *captures, std::size_t count,
                        int /*strict*/) {
  runParallel(location, condition ? threads : 1, outlined, {captures, count});
}

FerryIterations __ferry_loop_begin(FerryLoopKind kind, std::uint64_t count) {
  const Share ofTeam =
      kind == FerryLoopKind::AmongThreads ? Share{0, count} : Share::of(count, currentTeam->number, currentTeam->count);
  if (kind == FerryLoopKind::AmongTeams) return {ofTeam.begin, ofTeam.end};
  const Share own = Share::of(ofTeam.end - ofTeam.begin, libomp.getThreadNum(), libomp.getNumThreads());
  return {ofTeam.begin + own.begin, ofTeam.begin + own.end};
}

void __ferry_loop_barrier(const void *location) {
  const auto *place = static_cast<const Location *>(location);
  libomp.barrier(place, libomp.globalThreadNum(place));
}
}
#pragma GCC visibility pop

} // namespace ferry::host
