// Flang compiles a region for the CPU as for a GPU, and calls the GPUs' device runtime. These are its entry points.
// libomp lacks them, so they are exported for the image's link. A kernel is entered once for each team, on one thread.
#include "host/openmp/teams.h"

namespace ferry::host {
namespace {

// Gives the body each of worker `index`'s parts of `whole`: one in all, or chunks in turn if a size is given.
template <class Part>
void divide(Share whole, std::uint64_t chunk, std::uint64_t index, std::uint64_t workers, Part part) {
  const std::uint64_t total = whole.end - whole.begin;
  if (total == 0) return;
  if (chunk == 0) {
    const Share share = Share::of(total, index, workers);
    return part(Share{whole.begin + share.begin, whole.begin + share.end});
  }
  for (std::uint64_t number = index; number <= (total - 1) / chunk; number += workers) {
    const std::uint64_t begin = whole.begin + number * chunk;
    part(Share{begin, begin + std::min(chunk, whole.end - begin)});
  }
}

// A loop whose body is a function of the iteration's number.
template <class Index> struct Loop {
  void (*body)(Index, void *);
  void *captures;

  void run(Share part) const {
    for (std::uint64_t i = part.begin; i < part.end; ++i) body(static_cast<Index>(i), captures);
  }

  void amongThreads(Share whole, Index chunk) const {
    divide(whole, chunk, libomp.getThreadNum(), libomp.getNumThreads(), [this](Share part) { run(part); });
  }

  // Flang emits no barrier of its own after the loop, and does not say whether there was a `nowait`.
  void worksharing(const Location *location, Index count, Index chunk) const {
    amongThreads({0, count}, chunk);
    libomp.barrier(location, libomp.globalThreadNum(location));
  }

  void distribute(Index count, Index chunk) const {
    divide({0, count}, chunk, currentTeam->number, currentTeam->count, [this](Share part) { run(part); });
  }

  void distributeAmongThreads(Index count, Index teamChunk, Index threadChunk) const {
    divide({0, count}, teamChunk, currentTeam->number, currentTeam->count,
           [&](Share part) { amongThreads(part, threadChunk); });
  }
};

using Loop32 = Loop<std::uint32_t>;
using Loop64 = Loop<std::uint64_t>;

} // namespace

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

void __kmpc_for_static_loop_4u(const Location *location, void (*body)(std::uint32_t, void *), void *captures,
                               std::uint32_t count, std::uint32_t /*threads*/, std::uint32_t chunk) {
  Loop32{body, captures}.worksharing(location, count, chunk);
}

void __kmpc_for_static_loop_8u(const Location *location, void (*body)(std::uint64_t, void *), void *captures,
                               std::uint64_t count, std::uint64_t /*threads*/, std::uint64_t chunk) {
  Loop64{body, captures}.worksharing(location, count, chunk);
}

void __kmpc_distribute_static_loop_4u(const Location * /*location*/, void (*body)(std::uint32_t, void *),
                                      void *captures, std::uint32_t count, std::uint32_t chunk) {
  Loop32{body, captures}.distribute(count, chunk);
}

void __kmpc_distribute_static_loop_8u(const Location * /*location*/, void (*body)(std::uint64_t, void *),
                                      void *captures, std::uint64_t count, std::uint64_t chunk) {
  Loop64{body, captures}.distribute(count, chunk);
}

void __kmpc_distribute_for_static_loop_4u(const Location * /*location*/, void (*body)(std::uint32_t, void *),
                                          void *captures, std::uint32_t count, std::uint32_t /*threads*/,
                                          std::uint32_t teamChunk, std::uint32_t threadChunk) {
  Loop32{body, captures}.distributeAmongThreads(count, teamChunk, threadChunk);
}

void __kmpc_distribute_for_static_loop_8u(const Location * /*location*/, void (*body)(std::uint64_t, void *),
                                          void *captures, std::uint64_t count, std::uint64_t /*threads*/,
                                          std::uint64_t teamChunk, std::uint64_t threadChunk) {
  Loop64{body, captures}.distributeAmongThreads(count, teamChunk, threadChunk);
}
}
#pragma GCC visibility pop

} // namespace ferry::host
