// Strided updates of several shapes and element sizes.
// RUN: %cc %s -o %t && %run %t
#include "expect.h"
#include <string.h>

#define PRAGMA(text) _Pragma(#text)
// Updates `section` from a device copy that is all ones, and expects ones exactly where `named` holds for element i.
#define CHECK(Type, array, section, named)                                                                             \
  do {                                                                                                                 \
    Type *flat = (Type *)&array;                                                                                       \
    const int count = sizeof array / sizeof(Type);                                                                     \
    for (int i = 0; i < count; ++i) flat[i] = 1;                                                                       \
    PRAGMA(omp target enter data map(to : flat[:count]))                                                               \
    memset(flat, 0, sizeof array);                                                                                     \
    PRAGMA(omp target update from(section))                                                                            \
    PRAGMA(omp target exit data map(delete : flat[:count]))                                                            \
    for (int i = 0; i < count; ++i) EXPECT(flat[i] == (named));                                                        \
  } while (0)

int main(void) {
  expectOwnMemory();
  double grid[6][8];
  char bytes[6][8];
  short cube[3][4][5];
  CHECK(double, grid, grid [0:6] [5:1], i % 8 == 5);
  CHECK(double, grid, grid [1:2:3] [2:3], (i / 8 == 1 || i / 8 == 4) && i % 8 >= 2 && i % 8 < 5);
  CHECK(double, grid, grid [2:0] [1:2:2], 0);
  CHECK(char, bytes, bytes [2:2] [1:2:4], (i / 8 == 2 || i / 8 == 3) && i % 4 == 1);
  CHECK(short, cube, cube [1:2] [0:2:2] [3:2], i >= 20 && i / 5 % 2 == 0 && i % 5 >= 3);
#if __clang_major__ >= 22
  struct {
    int padding[3], rows[4][4];
  } holder;
  CHECK(int, holder, holder.rows [1:2] [1:2:2], i == 8 || i == 10 || i == 12 || i == 14);
  float line[9];
  CHECK(float, line, line [1:3:3], i % 3 == 1);
#endif
}
