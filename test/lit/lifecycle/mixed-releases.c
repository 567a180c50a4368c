// Libraries that different releases built share one table with the program.
// REQUIRES: has-clang-19
// RUN: %cxx-19 -fPIC -shared -DFUNCTION=addByOlder %S/Inputs/library.cpp -o %t.19.so
// RUN: %cxx-22 -fPIC -shared -DFUNCTION=addByNewer %S/Inputs/library.cpp -o %t.22.so
// RUN: %cc %s %t.19.so %t.22.so -Wl,--allow-shlib-undefined -o %t
// RUN: %run %t && env LD_LIBRARY_PATH=%runtime-dir %t
#include "expect.h"

int addByOlder(int *), addByNewer(int *);

int main(void) {
  int value = 10;
  EXPECT(addByOlder(&value) == 1 && addByNewer(&value) == 1 && addByOlder(&value) == 2);
#pragma omp target map(value)
  value *= 2;
  for (int references = 3; references > 0; --references) {
    // On purpose: stale-on-host
    EXPECT(value == 10);
#pragma omp target exit data map(from : value)
  }
  EXPECT(value == 26 && !PRESENT(&value));
}
