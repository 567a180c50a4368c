// Threads map and release one variable at once: each map is atomic, so no increment is lost
// (llvm-project 54216).
// RUN: %cxx %s -o %t && %run %t
#include "expect.h"

int main() {
  expectOwnMemory();
  int hits = 0;
#pragma omp parallel for num_threads(8)
  for (int i = 0; i < 40000; ++i) {
#pragma omp target map(hits)
#pragma omp atomic
    ++hits;
  }
  EXPECT(hits == 40000 && !PRESENT(&hits));
}
