// Stores that a kernel's threads note side by side are each told apart: by their line, and by the storage they hit.
//
// RUN: clang-22 -O2 %s $(%ferry flags clang-22 --check) -o %t
// RUN: env OMP_NUM_THREADS=8 not %ferry check -- %t 2>&1 | FileCheck %s --implicit-check-not=ferry:
// RUN: env OMP_NUM_THREADS=8 %ferry check -- %t fixed 2>&1 | count 0
#include <stdlib.h>

enum { N = 30000 };
static volatile double sink;

int main(int argc, char **argv) {
  const int fixed = argc > 1;
  double *left = calloc(N, sizeof *left), *right = calloc(N, sizeof *right);
#pragma omp target data map(left[ : N], right[ : N])
  {
#pragma omp target teams distribute parallel for
    for (int i = 0; i < N + !fixed; ++i) {
      // CHECK: threads.c:[[#@LINE+2]]:{{.*}} ferry: out-of-bounds: a kernel writes {{.*}}'left'
      // CHECK-NEXT: element 30000
      if (i % 3 == 0) (i % 2 ? right : left)[i] = 1;
      if (i % 3 == 1) left[i] = 2;
    }
#pragma omp target update from(left[ : N], right[ : N]) if (fixed)
    for (int i = 2; i < N; i += 3) sink = left[i] + right[i] + right[i - 1];
    // CHECK: threads.c:[[#@LINE+3]]:{{.*}} ferry: stale-on-host: the host reads 'right'
    // CHECK-NEXT: elements 3 to 29997 {{.*}} 5000 times
    // CHECK: written here: {{.*}}threads.c:[[#@LINE-7]]:
    for (int i = 3; i < N; i += 6) sink = right[i];
    // CHECK: threads.c:[[#@LINE+3]]:{{.*}} ferry: stale-on-host: the host reads 'left'
    // CHECK-NEXT: elements 1 to 29998 {{.*}} 10000 times
    // CHECK: written here: {{.*}}threads.c:[[#@LINE-10]]:
    for (int i = 1; i < N; i += 3) sink = left[i];
  }
  free(left);
  free(right);
}
