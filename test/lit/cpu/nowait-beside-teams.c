// libomp aborts if a task is made for its helper threads while one of them is inside a kernel's teams.
// RUN: %cc %s -o %t && %run %t
// RUN: clang-22 $(%ferry flags clang-22) %s -o %t.linked && %t.linked

#include <omp.h>
#include <unistd.h>

enum { Steps = 40, Width = 4 };

int main(void) {
  int apart[Steps][Width] = {0}, chained[Width] = {0}, copied[Steps] = {0};
  const int host = omp_get_initial_device();
  for (int step = 0; step < Steps; ++step) {
#pragma omp target teams distribute nowait map(from : apart[step][ : Width])
    for (int i = 0; i < Width; ++i) {
      usleep(2000);
      apart[step][i] = step + 1;
    }
    usleep(500);
#pragma omp target teams distribute parallel for nowait depend(inout : chained) map(chained)
    for (int i = 0; i < Width; ++i) chained[i] += chained[i] == step;
    static const int one = 1;
    omp_target_memcpy_async(&copied[step], &one, sizeof one, 0, 0, host, host, 0, NULL);
  }
#pragma omp taskwait

  int wrong = 0;
  for (int step = 0; step < Steps; ++step)
    for (int i = 0; i < Width; ++i) wrong += apart[step][i] != step + 1 || chained[i] != Steps || copied[step] != 1;
  return wrong != 0;
}
