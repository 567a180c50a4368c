// A strided update moves exactly the named elements: its lower bound counts elements, not strides
// (llvm-project 156889).
// RUN: %cc %s -o %t && %run %t
#include "expect.h"

int main(void) {
  expectOwnMemory();
  static int grid[6][8];
#pragma omp target data map(to : grid)
  {
#pragma omp target
    for (int i = 0; i < 48; ++i) grid[i / 8][i % 8] = 1;
#pragma omp target update from(grid[1 : 2][1 : 3 : 2])
  }
  for (int row = 0; row < 6; ++row)
    for (int column = 0; column < 8; ++column)
      // On purpose: stale-on-host
      EXPECT(grid[row][column] == ((row == 1 || row == 2) && (column == 1 || column == 3 || column == 5)));
}
