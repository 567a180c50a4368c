// The timeline is strict JSON however the program ends, and stays within its limit.
// RUN: %cc %s -o %t
// RUN: %ferry profile --output %t.json -- %t 1
// RUN: %read-json %t.json | FileCheck %s
// RUN: env LIBOMPTARGET_PROFILE=%t.variable.json %run %t 1 2>&1 | count 0
// RUN: %read-json %t.variable.json | FileCheck %s
//
// A crash keeps both the timeline and the summary.
// RUN: not --crash %ferry profile --output %t.crash.json -- %t 1 crash 2>&1 | grep -E '^total +5 '
// RUN: %read-json %t.crash.json | FileCheck %s
//
// RUN: %ferry profile --output %t.long.json -- %t 200000 2>&1 | grep -E '^total +200004 '
// RUN: %read-json %t.long.json | grep -c '"short constructs"'
// RUN: env FERRY_TIMELINE_LIMIT=64K %ferry profile --output %t.cut.json -- %t 200000 2>&1 | FileCheck %s --check-prefix=CUT
// RUN: %read-json %t.cut.json > /dev/null && test $(stat -c %%s %t.cut.json) -le 65540
// CUT: warning: the timeline ends here
// CUT: total 200004
//
// RUN: not %ferry profile --output %t.absent/x.json -- %t 1 2>&1 | grep 'cannot write .*absent/x.json: No such file'
#include <pthread.h>
#include <signal.h>
#include <stdlib.h>

static int cells[100];

static void *onAnotherThread(void *unused) {
#pragma omp target update to(cells)
  return unused;
}

int main(int argc, char **argv) {
  // CHECK-DAG: "name": "main thread"
  // CHECK-DAG: "name": "enter data timeline.c:[[#@LINE+4]]"
  // CHECK-DAG: "name": "to device cells"
  // CHECK-DAG: "name": "device 0 memory"
  // CHECK-DAG: "bytes": 400
#pragma omp target enter data map(to : cells)
  for (int round = atoi(argv[1]); round > 0; --round) {
    // CHECK-DAG: "name": "kernel timeline.c:[[#@LINE+1]]"
#pragma omp target
    ++cells[0];
  }
  // CHECK-DAG: "name": "device 0 nowait queue 1"
#pragma omp target nowait
  ++cells[1];
#pragma omp taskwait
  // CHECK-DAG: "name": "thread"
  pthread_t thread;
  pthread_create(&thread, NULL, onAnotherThread, NULL);
  pthread_join(thread, NULL);
  // CHECK-DAG: "name": "from device cells"
#pragma omp target exit data map(from : cells)
  if (argc > 2) raise(SIGKILL);
}
