// With unified_shared_memory, kernels use the host's data unless a clause says `close`.
// RUN: %cc -fopenmp-version=52 %s -o %t && %run %t
#pragma omp requires unified_shared_memory
#include "expect.h"

int global = 1;
#pragma omp declare target enter(global)

int main(void) {
  int local = 2, apart = 3, onDevice = 0;
  int *heap = malloc(sizeof *heap), **indirect = &heap;
#pragma omp target map(to : local) map(close, to : apart) map(present, from : onDevice)
  {
    **indirect = ++global + ++local + ++apart;
    onDevice = !omp_is_initial_device();
  }
  // On purpose: stale-on-host
  EXPECT(onDevice && global == 2 && local == 3 && apart == 3 && *heap == 9);
  EXPECT(omp_target_is_accessible(heap, sizeof *heap, 0));
  free(heap);
}
