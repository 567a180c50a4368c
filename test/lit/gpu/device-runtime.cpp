// What only a GPU's own device runtime can show. On a fake, the CPU image stands in for it.
// REQUIRES: real-gpu
// RUN: %cxx %s -o %t && %run %t
#include "expect.h"

extern "C" void *llvm_omp_target_dynamic_shared_alloc();

#pragma omp begin declare target indirect
int triple(int value) { return 3 * value; }
#pragma omp end declare target

// Clang 19 leaves the translation of a host function's address to the program.
extern "C" void *__llvm_omp_indirect_call_lookup(void *host);
using Function = int(int);
static Function *onThisDevice(Function *function) {
#if defined(__NVPTX__) || defined(__AMDGPU__)
  return reinterpret_cast<Function *>(__llvm_omp_indirect_call_lookup(reinterpret_cast<void *>(function)));
#else
  return function;
#endif
}

int main() {
  expectOwnMemory();
  for (int device = 0; device < omp_get_num_devices(); ++device) {
    int number = -1, count = 0;
#pragma omp target device(device) map(from : number, count)
    number = omp_get_device_num(), count = omp_get_num_devices();
    EXPECT(number == device && count == omp_get_num_devices());
  }

  int teams = 0, threads = 0;
#pragma omp target teams num_teams(7) thread_limit(96) map(teams, threads)
#pragma omp parallel
  if (omp_get_team_num() == 0 && omp_get_thread_num() == 0)
    teams = omp_get_num_teams(), threads = omp_get_num_threads();
  EXPECT(teams == 7 && threads > 1 && threads <= 96);

  // More than the 48 KiB that an NVIDIA kernel gets without asking.
  constexpr int words = 14 * 1024;
  int last = 0;
#pragma omp target ompx_dyn_cgroup_mem(words * sizeof(int)) map(from : last)
  {
    auto *shared = static_cast<volatile int *>(llvm_omp_target_dynamic_shared_alloc());
    for (int index = 0; index < words; ++index) shared[index] = index;
    last = shared[words - 1];
  }
  EXPECT(last == words - 1);

  Function *function = triple;
  int result = 0;
#pragma omp target firstprivate(function) map(from : result)
  {
    auto *cell = static_cast<volatile int *>(malloc(sizeof(int)));
    *cell = onThisDevice(function)(14);
    result = *cell;
    free(const_cast<int *>(cell));
  }
  EXPECT(result == 42);
}
