// The table and each kind of waste. With an argument the program takes the thrifty paths, and has no waste.
// RUN: %cc %s -o %t
// RUN: %ferry profile --output %t.json -- %t 2> %t.table
// RUN: FileCheck %s < %t.table
// RUN: %ferry merge %t.summary.json | FileCheck %s
// RUN: %ferry profile --output %t.json -- %t thrifty 2>&1 | FileCheck %s --check-prefix=THRIFTY
#include <stdlib.h>

enum { N = 128, Rounds = 5 };

int main(int argc, char **argv) {
  const int thrifty = argc > 1;
  double weights[N], totals[N], spare[N];
  for (int i = 0; i < N; ++i) weights[i] = totals[i] = spare[i] = i;

#pragma omp target data map(totals)
#pragma omp target data map(to : weights) if (thrifty)
  for (int round = 0; round < Rounds; ++round) {
    // CHECK-DAG: summary.c:[[#KERNEL:@LINE+1]] target 5 {{[0-9.]+ [mun]?s}} 5.0 KiB 5.0 KiB 2.0 KiB
#pragma omp target map(weights)
    for (int i = 0; i < N; ++i) totals[i] += weights[i];
  }

  // CHECK-DAG: summary.c:[[#UNUSED:@LINE+1]] enter data 1 {{[0-9.]+ [mun]?s}} 1.0 KiB - 1.0 KiB
#pragma omp target enter data map(to : spare) if (!thrifty)
#pragma omp target exit data map(release : spare)
  return totals[2] != 2 + Rounds * 2;
}
// CHECK: total 9 {{[0-9.]+ [mun]?s}} 7.0 KiB 6.0 KiB 2.0 KiB
// CHECK: place waste variable times would save fix
// CHECK-DAG: summary.c:[[#KERNEL]] sent-back-unchanged weights 5 5.0 KiB use map(to: weights) if no kernel writes it
// CHECK-DAG: summary.c:[[#KERNEL]] sent-again weights 4 4.0 KiB keep it on the device
// CHECK-DAG: summary.c:[[#KERNEL]] allocated-in-loop weights 4 4.0 KiB map or allocate it once
// CHECK-DAG: summary.c:[[#UNUSED]] never-used spare 1 1.0 KiB leave the transfer out

// THRIFTY: total
// THRIFTY-NOT: would save
