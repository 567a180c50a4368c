// Offloading works before main and after it (llvm-project 86830).
// RUN: %cxx %s -o %t && %run %t
#include "expect.h"
#include <unistd.h>

struct Resident {
  int *data = new int[16]();
  Resident() {
#pragma omp target enter data map(to : data[ : 16])
  }
  void bump() {
    int *p = data;
#pragma omp target
    ++p[3];
  }
  ~Resident() {
    bump();
#pragma omp target exit data map(from : data[ : 16])
    if (data[3] != 2 || PRESENT(data)) _exit(1);
    delete[] data;
  }
} resident;

int main() {
  expectOwnMemory();
  resident.bump();
  // On purpose: stale-on-host
  EXPECT(resident.data[3] == 0);
}
