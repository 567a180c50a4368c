// An array whose mapper names some members leaves nothing behind, so its address can be mapped again
// with another extent (llvm-project 61636).
// RUN: %cc %s -o %t && %run %t
#include "expect.h"

typedef struct {
  int input, untouched, output;
} Cell;
#pragma omp declare mapper(Cell c) map(to : c.input) map(from : c.output)

static void square(Cell *cells, int count) {
  for (int i = 0; i < count; ++i) cells[i] = (Cell){i, -1, 0};
#pragma omp target map(cells[ : count])
  for (int i = 0; i < count; ++i) cells[i].output = cells[i].input * cells[i].input;
  for (int i = 0; i < count; ++i) EXPECT(cells[i].output == i * i && cells[i].untouched == -1);
  EXPECT(!PRESENT(cells));
}

int main(void) {
  expectOwnMemory();
  Cell cells[12];
  square(cells, 7);
  square(cells + 4, 8);
}
