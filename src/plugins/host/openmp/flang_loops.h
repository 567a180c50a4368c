// What flang_loops.cpp needs from the runtime. Programs hold a copy of that file, so this is part of Ferry's ABI.
#pragma once

#include <cstdint>

#pragma GCC visibility push(default)
extern "C" {

enum class FerryLoopKind : int { AmongTeams = 1, AmongThreads = 2, AmongBoth = 3 };

struct FerryIterations {
  std::uint64_t begin, end;
};

// The calling thread's part of a loop.
FerryIterations __ferry_loop_begin(FerryLoopKind kind, std::uint64_t count);
void __ferry_loop_barrier(const void *location);
}
#pragma GCC visibility pop
