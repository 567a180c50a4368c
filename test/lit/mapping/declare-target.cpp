// Each device has its own copies of global variables, made by the image's constructors.
// RUN: %cxx %s -o %t && %run %t
#include "expect.h"

#pragma omp begin declare target
int counter = 10;
int *cursor;
struct Tally {
  int start;
  Tally() : start(counter + 1) {}
} tally;
#pragma omp end declare target

int linked[4] = {1, 2, 3, 4};
#pragma omp declare target link(linked)

#pragma omp begin declare target
static int readLinked(int index) { return linked[index]; }
#pragma omp end declare target

int main() {
  expectOwnMemory();
  EXPECT(PRESENT(&counter) && PRESENT(&tally) && !PRESENT(linked));

  counter = 500;
  for (int device = 0; device < omp_get_num_devices(); ++device) {
    int seen = 0;
#pragma omp target device(device) map(from : seen) map(counter)
    // On purpose: stale-on-device
    seen = counter++ + tally.start;
    // On purpose: stale-on-host
    EXPECT(seen == 21 && counter == 500);
  }
#pragma omp target exit data map(delete : counter)
#pragma omp target update from(counter)
  EXPECT(counter == 11);

  for (int round = 0; round < 2; ++round) {
#pragma omp target map(linked)
    linked[0] += readLinked(3);
  }
  EXPECT(linked[0] == 9 && !PRESENT(linked));

  int line[2] = {};
  cursor = line;
#pragma omp target data map(cursor[ : 2])
#pragma omp target map(cursor[ : 2])
  cursor[1] = 6;
  EXPECT(line[1] == 6 && cursor == line);
}
