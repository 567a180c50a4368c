// Flang passes a loop's body as a function, and a call for each iteration costs many times as much as a simple body.
// So this file is also built as bitcode, which `ferry flags` gives to the compiler to inline and vectorise.
// The unnamed parameters are a thread count, chunk sizes that Flang 22 leaves at zero, and a hint for GPUs.
#include "host/openmp/flang_loops.h"

using std::uint32_t;
using std::uint64_t;

namespace {

template <class Index> using Body = void(Index, void *);

template <class Index>
[[gnu::always_inline]] inline void run(FerryLoopKind kind, const void *location, Body<Index> *body, void *captures,
                                       Index count) {
  const FerryIterations own = __ferry_loop_begin(kind, count);
  for (auto i = static_cast<Index>(own.begin); i < static_cast<Index>(own.end); ++i) body(i, captures);
  // Flang emits no barrier after a worksharing loop, and does not say whether there was a `nowait`.
  if (kind == FerryLoopKind::AmongThreads) __ferry_loop_barrier(location);
}

} // namespace

#pragma GCC visibility push(default)
extern "C" {

void __kmpc_for_static_loop_4u(const void *location, Body<uint32_t> *body, void *captures, uint32_t count, uint32_t,
                               uint32_t, std::uint8_t) {
  run(FerryLoopKind::AmongThreads, location, body, captures, count);
}

void __kmpc_for_static_loop_8u(const void *location, Body<uint64_t> *body, void *captures, uint64_t count, uint64_t,
                               uint64_t, std::uint8_t) {
  run(FerryLoopKind::AmongThreads, location, body, captures, count);
}

void __kmpc_distribute_static_loop_4u(const void *location, Body<uint32_t> *body, void *captures, uint32_t count,
                                      uint32_t, std::uint8_t) {
  run(FerryLoopKind::AmongTeams, location, body, captures, count);
}

void __kmpc_distribute_static_loop_8u(const void *location, Body<uint64_t> *body, void *captures, uint64_t count,
                                      uint64_t, std::uint8_t) {
  run(FerryLoopKind::AmongTeams, location, body, captures, count);
}

void __kmpc_distribute_for_static_loop_4u(const void *location, Body<uint32_t> *body, void *captures, uint32_t count,
                                          uint32_t, uint32_t, uint32_t, std::uint8_t) {
  run(FerryLoopKind::AmongBoth, location, body, captures, count);
}

void __kmpc_distribute_for_static_loop_8u(const void *location, Body<uint64_t> *body, void *captures, uint64_t count,
                                          uint64_t, uint64_t, uint64_t, std::uint8_t) {
  run(FerryLoopKind::AmongBoth, location, body, captures, count);
}
}
#pragma GCC visibility pop
