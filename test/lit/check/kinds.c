// Each kind of finding in C. With an argument the program takes the corrected paths, and must be silent.
// PLAIN is what an unchanged binary shows, EXACT what a build with --check shows.
//
// RUN: %cc -O1 %s -o %t.plain
// RUN: not %ferry check -- %t.plain 2>&1 | FileCheck %s --check-prefixes=BOTH,PLAIN --implicit-check-not=ferry:
// RUN: %ferry check -- %t.plain fixed 2>&1 | count 0
//
// RUN: clang-22 -O2 %s $(%ferry flags clang-22 --check) -o %t.exact
// RUN: not %ferry check -- %t.exact 2>&1 | FileCheck %s --check-prefixes=BOTH,EXACT --implicit-check-not=ferry:
// RUN: %ferry check -- %t.exact fixed 2>&1 | count 0
// RUN: %t.exact 2>&1 | count 0
//
// Other releases of Clang use their own hooks.
// RUN: %if has-clang-19 %{ %cc-19 %s $(%ferry flags clang-19 --check) -o %t.hooks %}
// RUN: %if has-clang-19 %{ not %ferry check -- %t.hooks 2>&1 | FileCheck %s --check-prefixes=BOTH,EXACT %}
// RUN: %if has-clang-19 %{ %ferry check -- %t.hooks fixed 2>&1 | count 0 %}
#include <omp.h>
#include <stdlib.h>

enum { N = 100 };
static int fixed;
static volatile double sink;

static double *ramp(int count) {
  double *values = malloc(count * sizeof *values);
  for (int i = 0; i < count; ++i) values[i] = i + 1;
  return values;
}

static void leak(void) {
  static double kept[N];
  // BOTH: kinds.c:[[#@LINE+6]]:{{.*}} ferry: leak: 'kept' is still mapped at exit
  // BOTH-NEXT: elements 0 to 99 (bytes 0 to 799), device 0
  // BOTH-NEXT: mapped here: {{.*}}kinds.c:[[#@LINE+4]]:{{.*}} (kept[:N], 800 bytes)
  // BOTH-NEXT: entered here: {{.*}}kinds.c:[[#@LINE+3]]:{{.*}} (2 times never matched)
  // BOTH-NEXT: fix: match each entry with 'target exit data map(release: kept[:N])'
  for (int round = 0; round < 3; ++round) {
#pragma omp target enter data map(to : kept[ : N])
  }
  for (int round = 0; round < (fixed ? 3 : 1); ++round) {
#pragma omp target exit data map(release : kept[ : N])
  }
  // BOTH: kinds.c:[[#@LINE+1]]:{{.*}} ferry: leak: {{'scratch'|memory from omp_target_alloc}} is still allocated
  int *scratch = omp_target_alloc(N * sizeof(int), 0);
  if (fixed) omp_target_free(scratch, 0);
}

static void freedWhileMapped(void) {
  double *gone = ramp(N);
#pragma omp target enter data map(to : gone[ : N])
#pragma omp target exit data map(delete : gone[ : N]) if (fixed)
  // BOTH: kinds.c:[[#@LINE+2]]:{{.*}} ferry: dangling: 'gone' is freed while it is mapped
  // BOTH: mapped here: {{.*}}kinds.c:[[#@LINE-3]]:
  free(gone);
#pragma omp target exit data map(delete : gone[ : N])
}

__attribute__((noinline)) static void mapLocal(int **escaped) {
  int local[N] = {0};
  // BOTH: kinds.c:[[#@LINE+1]]:{{.*}} ferry: dangling: 'local' goes out of scope while it is mapped
#pragma omp target enter data map(to : local)
#pragma omp target exit data map(delete : local) if (fixed)
  *escaped = local;
}

static void outOfScope(void) {
  int *escaped;
  mapLocal(&escaped);
#pragma omp target exit data map(delete : escaped[ : N])
}

static void staleOnDevice(void) {
  double *input = ramp(N), sum = 0;
#pragma omp target data map(to : input[ : N])
  {
    input[40] = -1;
#pragma omp target update to(input[40 : 1]) if (fixed)
    // BOTH: kinds.c:[[#@LINE+7]]:{{.*}} ferry: stale-on-device: a kernel reads 'input', which the host has changed
    // BOTH-NEXT: element 40 (bytes 320 to 327)
    // BOTH-NEXT: mapped here: {{.*}}kinds.c:[[#@LINE-6]]:
    // EXACT-NEXT: written here: {{.*}}kinds.c:[[#@LINE-5]]:
    // BOTH-NEXT: read here: {{.*}}kinds.c:[[#@LINE+3]]:
    // BOTH-NEXT: fix: add 'target update to(input[:N])'
#pragma omp target map(to : input[ : N]) map(sum)
    for (int i = 0; i < N; ++i) sum += input[i];
  }
  free(input);
}

static void staleOnHost(void) {
  double *result = ramp(N);
#pragma omp target data map(to : result[ : N])
  {
#pragma omp target
    for (int i = 10; i < 50; ++i) result[i] *= 3;
#pragma omp target update from(result[ : N]) if (fixed)
    // EXACT: kinds.c:[[#@LINE+4]]:{{.*}} ferry: stale-on-host: the host reads 'result', which the device has changed
    // EXACT-NEXT: elements 10 to 49 (bytes 80 to 399), device 0, 40 times
    // EXACT-NEXT: mapped here: {{.*}}kinds.c:[[#@LINE-7]]:
    // EXACT-NEXT: written here: {{.*}}kinds.c:[[#@LINE-5]]:
    for (int i = 0; i < N; ++i) sink = result[i];
  }
  free(result);
}

static void neverCopiedBack(void) {
  int answer = 1;
#pragma omp target data map(answer) if (fixed)
#pragma omp target map(to : answer)
  answer = 42;
  // EXACT: kinds.c:[[#@LINE+2]]:{{.*}} ferry: stale-on-host: the host reads 'answer', whose changes on the device
  // EXACT: fix: use map(tofrom: answer)
  sink = answer;
}

static void uninitialised(void) {
  double *total = ramp(N);
#pragma omp target data map(to : total[ : N]) if (fixed)
  // BOTH: kinds.c:[[#@LINE+3]]:{{.*}} ferry: uninitialised: a kernel reads bytes of 'total' that nothing has written
  // EXACT-NEXT: elements 0 to 99 (bytes 0 to 799), device 0, 100 times
#pragma omp target map(alloc : total[ : N])
  for (int i = 0; i < N; ++i) total[i] += 1;
  free(total);
}

static void unwrittenCopiedBack(void) {
  double *edges = ramp(N);
  const int last = fixed ? N : N - 2;
  // PLAIN: kinds.c:[[#@LINE+2]]:{{.*}} ferry: uninitialised: a transfer overwrites the host's 'edges'
  // PLAIN-NEXT: elements 98 to 99
#pragma omp target map(from : edges[ : N])
  for (int i = 0; i < last; ++i) edges[i] = i;
  // EXACT: kinds.c:[[#@LINE+2]]:{{.*}} ferry: uninitialised: the host reads bytes of 'edges' that came from the device
  // EXACT-NEXT: element 99 (bytes 792 to 799)
  sink = edges[N - 1];
  free(edges);
}

static void kernelOverrun(void) {
  double *row = ramp(N + 1);
  const int count = fixed ? N : N + 1;
  // PLAIN: kinds.c:[[#@LINE+3]]:{{.*}} ferry: out-of-bounds: a kernel writes outside the device storage of 'row'
  // EXACT: kinds.c:[[#@LINE+3]]:{{.*}} ferry: out-of-bounds: a kernel writes outside the device storage of 'row'
  // BOTH-NEXT: element 100 (bytes 800 to 807)
#pragma omp target map(row[ : N])
  for (int i = 0; i < count; ++i) row[i] = 0.1;
  free(row);
}

static void sectionOverrun(void) {
  double *onHeap = ramp(N), onStack[N] = {0};
  const int count = fixed ? N : N + 1;
  // BOTH: kinds.c:[[#@LINE+3]]:{{.*}} ferry: out-of-bounds: the mapped section runs past the 800 bytes that 'onHeap'
  // BOTH-NEXT: element 100 (bytes 800 to 807)
  // BOTH: kinds.c:[[#@LINE+1]]:{{.*}} ferry: out-of-bounds: the mapped section runs past the 800 bytes that 'onStack'
#pragma omp target data map(to : onHeap[ : count], onStack[ : count])
  {
  }
  free(onHeap);
}

static void unmapped(void) {
  enum { Many = 4096 };
  double *forgotten = ramp(Many), sum = 0;
#pragma omp target data map(to : forgotten[ : Many]) if (fixed)
  // BOTH: kinds.c:[[#@LINE+3]]:{{.*}} ferry: unmapped: a kernel reads 'forgotten' in the host's memory
  // EXACT-NEXT: elements 0 to 4095 (bytes 0 to 32767), device 0, 4096 times
#pragma omp target map(sum)
  for (int i = 0; i < Many; ++i) sum += forgotten[i];
  // BOTH: fix: add map(tofrom: forgotten[0:N])
  free(forgotten);
}

int main(int argc, char **argv) {
  fixed = argc > 1;
  leak();
  freedWhileMapped();
  outOfScope();
  staleOnDevice();
  staleOnHost();
  neverCopiedBack();
  uninitialised();
  unwrittenCopiedBack();
  kernelOverrun();
  sectionOverrun();
  unmapped();
}
// PLAIN: ferry check: 11 findings
// EXACT: ferry check: 13 findings
