// Mapping through two pointers leaves neither link in the table (llvm-project 141046).
// RUN: %cxx %s -o %t && %run %t
#include "expect.h"

struct Field {
  int *ghost, *interior;
};
struct Mesh {
  Field *coarse, *fine;
};

int main() {
  expectOwnMemory();
  int interior[4] = {1, 2, 3, 4};
  Field fine{nullptr, interior};
  Mesh storage{nullptr, &fine}, *mesh = &storage;
#pragma omp target map(mesh->fine, mesh->fine->interior, mesh->fine->interior[ : 4])
  mesh->fine->interior[3] += 10;
  EXPECT(interior[3] == 14 && fine.interior == interior && storage.fine == &fine);
  EXPECT(!PRESENT(interior) && !PRESENT(&fine.interior) && !PRESENT(&storage.fine));

#pragma omp target enter data map(to : mesh->fine->interior[ : 4])
#pragma omp target exit data map(release : mesh->fine->interior[ : 4])
  EXPECT(!PRESENT(interior) && !PRESENT(&fine.interior) && !PRESENT(&storage.fine));
}
