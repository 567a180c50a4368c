// The exit status, the JSON and the suppressions of `ferry check`.
// RUN: rm -rf %t && mkdir %t && cd %t && %cc %s -o leaky
// RUN: %ferry check --json found.json -- ./leaky 0 || test $? = 1
// RUN: %read-json found.json | FileCheck %s
// RUN: %ferry check -- ./leaky 7 || test $? = 7
// RUN: not %ferry check -- ./leaky 7 2>&1 | grep 'ferry check: 2 findings'
//
// A crash keeps what was found before it.
// RUN: not --crash %ferry check -- ./leaky 0 crash 2>&1 | grep "dangling: 'freed'"
//
// RUN: %ferry check --suppress '*:reports.c' --json none.json -- ./leaky 0 2>&1 | count 0
// RUN: %read-json none.json | grep '"findings": \[\]'
// RUN: not %ferry check --suppress leak:reports.c:%(line+16) -- ./leaky 0 2>&1 | grep 'ferry check: 1 finding$'
// RUN: not %ferry check --suppress leak:reports.c:1 --suppress leak:other.c -- ./leaky 0 2>&1 | grep '2 findings'
// RUN: printf '\357\273\277# known\r\n\r\n  LEAK : check/*.c  # for now\r\nDangling reports.c\r\n' > 'my rules'
// RUN: %ferry check --suppressions 'my rules' -- ./leaky 0 2>&1 | count 0
// RUN: not %ferry check --suppress leek:x.c -- ./leaky 0 2>&1 | grep "'leek' is not a kind of finding"
// RUN: not %ferry check --suppress leak -- ./leaky 0 2>&1 | grep "'leak' names no place"
//
// RUN: not %ferry merge found.json found.json | grep 'device 0, 2 times'
// RUN: not %ferry merge %s 2>&1 | grep 'reports.c is not JSON'
// RUN: %ferry check -- true 2>&1 | grep "'true' did not offload anything"
#include <signal.h>
#include <stdlib.h>

int main(int argc, char **argv) {
  static int kept[4];
  int *freed = calloc(2, sizeof(int));
#pragma omp target enter data map(to : kept[1 : 2])
#pragma omp target data map(to : freed[ : 2])
  free(freed);
  if (argc > 2) raise(SIGKILL);
  return atoi(argv[1]);
}
// CHECK: "findings": [
// CHECK: "begin": 4,
// CHECK-NEXT: "end": 12
// CHECK: "first": 1,
// CHECK-NEXT: "last": 2
// CHECK: "file": "{{.*}}reports.c",
// CHECK: "kind": "leak",
// CHECK-NEXT: "line": [[#@LINE-13]],
// CHECK: "variable": "kept"
// CHECK: "kind": "dangling",
// CHECK: "variable": "freed"
// CHECK: "version": 1
