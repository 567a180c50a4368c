// Deferred constructs run in the order of their dependences.
// RUN: %cc %s -o %t && %run %t && env LIBOMP_USE_HIDDEN_HELPER_TASK=0 %run %t
#include "expect.h"

enum { Chains = 4, Length = 20 };

static void runChains(void) {
  int values[Chains] = {0}, table[Length];
  for (int step = 0; step < Length; ++step) table[step] = step;
  for (int chain = 0; chain < Chains; ++chain) {
    int *value = &values[chain];
#pragma omp target enter data map(to : value[ : 1]) nowait depend(out : *value)
    for (int step = 0; step < Length; ++step) {
#pragma omp target map(value[ : 1]) map(to : table) nowait depend(inout : *value)
      *value = *value == table[step] ? *value + 1 : -1000;
    }
#pragma omp target update from(value[ : 1]) nowait depend(inout : *value)
#pragma omp task depend(inout : *value)
    EXPECT(*value == Length);
#pragma omp target exit data map(delete : value[ : 1]) nowait depend(inout : *value)
  }
#pragma omp taskwait
  for (int chain = 0; chain < Chains; ++chain) EXPECT(values[chain] == Length && !PRESENT(&values[chain]));
  EXPECT(!PRESENT(table));
}

int main(void) {
  expectOwnMemory();
  runChains();
#pragma omp parallel num_threads(2)
  runChains();
}
