// GCC drops an `update` clause that names a declared global whole. The results are right all the same.
// RUN: %gcc-listing %s -o %t && %run %t
// RUN: %gcc-listing -DLARGE %s -o %t && %run %t
#include "expect.h"

int step, sum, table[4];
#pragma acc declare create(step, sum, table)

#pragma acc routine seq
static void accumulate(void) { sum += step; }

static void updatesGoBothWays(void) {
  int other = 0;
  step = 2;
#pragma acc data copyin(other)
  {
#pragma acc update device(step, other)
    step = 100;
#pragma acc serial
    accumulate();
#pragma acc update self(sum)
  }
  EXPECT(sum == 2 + other);
}

static void aResetIsSeenThoughTheHostHadThatValue(void) {
  for (int round = 1; round <= 3; ++round) {
    int result = 0;
    sum = 0;
    step = round;
#pragma acc update device(sum, step) async
#pragma acc serial copyout(result) present(sum) async
    {
      accumulate();
      result = sum;
    }
    step = -1;
#pragma acc wait
    EXPECT(result == round);
  }
}

static void sectionsKeepTheCopiesApart(void) {
  table[0] = table[3] = 1;
#pragma acc update device(table[ : 4])
#pragma acc serial
  table[0] = table[3] = table[3] + 1;
  EXPECT(table[0] == 1);
#pragma acc update self(table[ : 1])
  EXPECT(table[0] == 2 && table[3] == 1);
#pragma acc update self(table)
  EXPECT(table[3] == 2);
}

#ifdef LARGE
int grid[1 << 20];
#pragma acc declare create(grid)

static void aLargeGlobalIsReadAtTheLaunch(void) {
  int result = 0;
  grid[9] = 1;
#pragma acc update device(grid)
#pragma acc serial copyout(result) async
  result = grid[8] = grid[9];
  grid[9] = 2;
  EXPECT_UNLESS_CHECKED(result == 0);
#pragma acc update self(grid) wait
  EXPECT(result == 1 && grid[8] == 1);
}
#endif

int main(void) {
  updatesGoBothWays();
  aResetIsSeenThoughTheHostHadThatValue();
  sectionsKeepTheCopiesApart();
#ifdef LARGE
  aLargeGlobalIsReadAtTheLaunch();
#endif
}
