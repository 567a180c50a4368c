// RUN: clang-22 -shared -fPIC %S/Inputs/tool.c -o %t.so && %cc -rdynamic %s -o %t
// RUN: export OMP_TOOL_LIBRARIES=%t.so
// RUN: TOOL_CALLBACKS=plain %run %t | FileCheck %s -DNOWAIT=target
// RUN: TOOL_CALLBACKS=emi %run %t | FileCheck %s -DNOWAIT=target-nowait
// RUN: TOOL_CALLBACKS=emi LD_LIBRARY_PATH=%runtime-dir %t | FileCheck %s -DNOWAIT=target-nowait
// RUN: OMP_TOOL=disabled %run %t | count 0
#include "expect.h"

#include <pthread.h>

static int grid[2][8];

// CHECK: tool starts, initial device 4
// CHECK-NEXT: initialize device=0 type=x86_64 handle=1 tracing=0

void constructs(void) {
  // CHECK-NEXT: begin enter id=[[ID:[1-9][0-9]*]] device=0 task=1 in=constructs
  // CHECK-NEXT: alloc id=[[ID]] op={{[1-9][0-9]*}} host:[[HOST:0x[0-9a-f]+]] -> 0:[[DEVICE:0x[0-9a-f]+]] bytes=64 in=constructs
  // CHECK-NEXT: to id=[[ID]] op={{[1-9][0-9]*}} host:[[HOST]] -> 0:[[DEVICE]] bytes=64
  // CHECK-NEXT: end enter id=[[ID]]
#pragma omp target enter data map(to : grid)

  // CHECK-NEXT: load device=0 format=ELF
  // CHECK-NOT: id=[[ID]]
  // CHECK: begin target id=[[ID:[0-9]+]] device=0
  // CHECK-NEXT: submit id=[[ID]] op={{[1-9][0-9]*}} teams=2
  // CHECK-NEXT: end target id=[[ID]]
#pragma omp target teams distribute num_teams(2)
  for (int row = 0; row < 2; ++row) grid[row][0] = 7;

  // CHECK-NEXT: begin update
  // CHECK-NEXT: from {{.*}} 0:[[DEVICE]] -> host:[[HOST]] bytes=4
  // CHECK-NEXT: from {{.*}} bytes=4
  // CHECK-NEXT: end update
#pragma omp target update from(grid[0 : 2][0 : 1])
  EXPECT(grid[1][0] == 7);

  // CHECK-NEXT: begin [[NOWAIT]] id=[[ID:[0-9]+]] device=0 task=1
  // CHECK-NEXT: submit id=[[ID]]
  // CHECK-NEXT: end [[NOWAIT]] id=[[ID]]
#pragma omp target nowait
  grid[1][1] = 8;
#pragma omp taskwait

  // CHECK-NEXT: begin exit
  // CHECK-NEXT: from {{.*}} 0:[[DEVICE]] -> host:[[HOST]] bytes=64
  // CHECK-NEXT: delete {{.*}} 0:[[DEVICE]] -> none:(nil)
  // CHECK-NEXT: end exit
#pragma omp target exit data map(from : grid)
  EXPECT(grid[1][1] == 8);
}

// On a thread that libomp has not met.
void *routines(void *unused) {
  // CHECK-NEXT: initialize device=1 type=x86_64
  // CHECK-NEXT: alloc id=0 {{.*}} -> 1:[[STORAGE:0x[0-9a-f]+]] bytes=64 in=routines
  void *storage = omp_target_alloc(sizeof grid, 1);
  // CHECK-NEXT: to id=0 {{.*}} host:[[HOST]] -> 1:[[STORAGE]] bytes=32 in=routines
  EXPECT(omp_target_memcpy(storage, grid, 32, 0, 0, 1, omp_get_initial_device()) == 0);
  // CHECK-NEXT: associate id=0 {{.*}} host:[[HOST]] -> 1:[[STORAGE]] bytes=64
  EXPECT(omp_target_associate_ptr(grid, storage, sizeof grid, 0, 1) == 0);
  // CHECK-NEXT: disassociate id=0 {{.*}} host:[[HOST]] -> 1:
  EXPECT(omp_target_disassociate_ptr(grid, 1) == 0);
  // CHECK-NEXT: delete id=0 {{.*}} 1:[[STORAGE]] ->
  omp_target_free(storage, 1);
  return unused;
}

int main(void) {
  constructs();
  pthread_t thread;
  EXPECT(pthread_create(&thread, NULL, routines, NULL) == 0 && pthread_join(thread, NULL) == 0);
}

// CHECK-NEXT: finalize device=0
// CHECK-NEXT: finalize device=1
// CHECK-NEXT: tool ends
