// One mapped array expands to more components than the 16-bit MEMBER_OF field can number.
// RUN: %cxx %s -o %t && %run %t
#include "expect.h"
#include <vector>

struct Row {
  int length;
  double *values;
};
#pragma omp declare mapper(Row r) map(r, r.values[ : r.length])

int main() {
  expectOwnMemory();
  constexpr int count = 30000;
  std::vector<double> store(2 * count, 1);
  std::vector<Row> rows(count);
  for (int i = 0; i < count; ++i) rows[i] = {2, &store[2 * i]};
  Row *r = rows.data();
#pragma omp target map(r[ : count])
  for (int i = 0; i < count; ++i) r[i].values[1] += i;
  for (int i = 0; i < count; ++i) {
    EXPECT(r[i].values == &store[2 * i] && store[2 * i + 1] == 1 + i);
    EXPECT(!PRESENT(r + i) && !PRESENT(r[i].values));
  }
}
