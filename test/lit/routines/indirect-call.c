// A host function pointer leads to the device's version of the function.
// RUN: %cc -fopenmp-version=52 %s -o %t && %run %t
#include "expect.h"

int calls;
#pragma omp declare target enter(calls)
// On purpose: stale-on-device
int bump(void) { return ++calls; }
#pragma omp declare target enter(bump) indirect

int main(void) {
  int (*function)(void) = bump, result = 0;
  calls = 100;
#pragma omp target map(from : result)
  result = function();
  // On purpose: stale-on-host
  EXPECT(result == 1 && calls == 100);
}
