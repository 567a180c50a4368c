// Data that is only sampled at first is still found when it goes back and forth.
// RUN: %cc %s -o %t && %ferry profile --output %t.json -- %t 2>&1 | FileCheck %s
enum { rounds = 10, largeCount = 1 << 18, smallCount = 1 << 10 };
static double large[largeCount], small[smallCount];

int main(void) {
  for (int round = 0; round < rounds; ++round) {
    // CHECK-DAG: round-trips.c:[[@LINE+1]] sent-again large 8 16.0 MiB
#pragma omp target map(large)
    for (int i = 0; i < largeCount; ++i) large[i] += 1;
  }
  for (int round = 0; round < 2 * rounds; ++round) {
    if (round < rounds) small[0] += 1;
    // CHECK-DAG: round-trips.c:[[@LINE+1]] sent-again small 9 72.0 KiB
#pragma omp target map(small)
    for (int i = 0; i < smallCount; ++i) small[i] += 1;
  }
}
