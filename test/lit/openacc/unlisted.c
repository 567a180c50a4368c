// Without a list of declared globals, one that must be present is used where it is, with one warning.
// REQUIRES: gcc-lists-no-globals
// UNSUPPORTED: checked
// RUN: %gcc %s -o %t && %run %t 2>&1 | FileCheck %s --implicit-check-not=warning
// RUN: %gcc-listing %s -o %t && %run %t 2>&1 | count 0
// RUN: %gcc-listing -O2 -flto -Wl,--gc-sections %s -o %t && %run %t 2>&1 | count 0
#include "expect.h"
#include <openacc.h>

int table[4];
#pragma acc declare create(table)

#pragma acc routine seq
static void add(int index) { table[0] += table[index]; }

int main(void) {
  table[0] = 1, table[1] = 2;
  // CHECK: unlisted.c:[[@LINE+1]]{{.*}} warning: a global that must be present here is not
#pragma acc update device(table[ : 2])
#pragma acc serial present(table[ : 2])
  add(table[0]);
  acc_update_self(table, sizeof table);
  EXPECT(table[0] == 3);
}
