// The last mapped member is an array section: the struct's device copy must reach the section's end
// (llvm-project 74692).
// RUN: %cxx %s -o %t && %run %t
#include "expect.h"

struct Particle {
  float mass;
  float velocity[3];
  float charge;
};

int main() {
  expectOwnMemory();
  Particle p{2, {1, 2, 3}, 5};
#pragma omp target map(p.mass) map(p.velocity[ : 2])
  p.velocity[1] *= p.mass;
  EXPECT(p.velocity[0] == 1 && p.velocity[1] == 4 && p.velocity[2] == 3 && p.charge == 5);
  EXPECT(!PRESENT(&p) && !PRESENT(&p.velocity[1]));
}
