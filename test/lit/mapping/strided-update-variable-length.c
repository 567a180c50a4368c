// Clang up to 22 passes a size in bytes, not the number of dimensions, when the innermost length is a variable.
// RUN: %cc %s -o %t && %run %t
#include "expect.h"

static int cube[4][5][6];

static void expectMoved(int plane, int planes, int rows, int column, int columns, int step) {
  for (int i = 0; i < 4; ++i)
    for (int j = 0; j < 5; ++j)
      for (int k = 0; k < 6; ++k) {
        const int inRow = k >= column && (k - column) % step == 0 && (k - column) / step < columns;
        // On purpose: stale-on-host
        EXPECT(cube[i][j][k] == (i >= plane && i < plane + planes && j < rows && inRow));
        cube[i][j][k] = 0;
      }
}

int main(void) {
  expectOwnMemory();
#pragma omp target enter data map(alloc : cube)
#pragma omp target
  for (int i = 0; i < 120; ++i) cube[i / 30][i / 6 % 5][i % 6] = 1;

  for (int n = 0; n <= 3; ++n) {
#pragma omp target update from(cube[1 : 2][0 : 3][1 : n : 2])
    expectMoved(1, 2, 3, 1, n, 2);
  }
  for (int n = 1; n <= 6; ++n) {
#pragma omp target update from(cube[0 : 3][0 : 1][0 : n])
    expectMoved(0, 3, 1, 0, n, 1);
    const int one = n > 0;
#pragma omp target update from(cube[2 : one : 2][0 : 1][0 : n])
    expectMoved(2, 1, 1, 0, n, 1);
  }
#pragma omp target exit data map(release : cube)
}
