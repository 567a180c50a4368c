// Each kind of finding in C++, through containers, members and a mapper. With an argument it must be silent.
//
// RUN: clang++-22 -O2 %s $(%ferry flags clang++-22 --check) -o %t
// RUN: not %ferry check -- %t 2>&1 | FileCheck %s --implicit-check-not=ferry:
// RUN: %ferry check -- %t fixed 2>&1 | count 0
#include <algorithm>
#include <vector>

namespace {

constexpr int n = 64;
bool fixed;
volatile float sink;

struct Field {
  int size = n;
  float *values = new float[n]();
};
#pragma omp declare mapper(deep : Field f) map(f, f.values[ : f.size])

class Grid {
public:
  Grid() {
    // CHECK: kinds.cpp:[[#@LINE+1]]:{{.*}} ferry: leak: 'this->cells_' is still mapped at exit
#pragma omp target enter data map(alloc : cells_[ : n])
  }
  ~Grid() {
#pragma omp target exit data map(delete : cells_[ : n]) if (fixed)
  }

  void accumulate() {
    float *cells = cells_;
#pragma omp target update to(cells[ : n]) if (fixed)
    // CHECK: kinds.cpp:[[#@LINE+2]]:{{.*}} ferry: uninitialised: a kernel reads bytes of 'this->cells_'
#pragma omp target teams distribute parallel for
    for (int i = 0; i < n; ++i) cells[i] += 1;
  }

private:
  float cells_[n] = {};
} grid;

void growWhileMapped() {
  std::vector<int> numbers(n);
  int *data = numbers.data();
#pragma omp target enter data map(to : data[ : n])
#pragma omp target exit data map(release : data[ : n]) if (fixed)
  // CHECK: kinds.cpp:[[#@LINE+1]]:{{.*}} ferry: dangling: 'data' is freed while it is mapped
  numbers.resize(4 * n);
#pragma omp target exit data map(release : data[ : n])
}

void staleBothWays() {
  std::vector<float> weights(n, 1), products(n, 0);
  float *in = weights.data(), *out = products.data();
#pragma omp target data map(to : in[ : n], out[ : n])
  {
    std::fill(weights.begin() + 8, weights.begin() + 16, 2.0F);
#pragma omp target update to(in[ : n]) if (fixed)
    // CHECK: kinds.cpp:[[#@LINE+4]]:{{.*}} ferry: stale-on-device: a kernel reads 'in'
    // CHECK-NEXT: elements 8 to 15 (bytes 32 to 63), device 0, 8 times
    // CHECK: written here: {{.*}}kinds.cpp:[[#@LINE-4]]:
#pragma omp target teams distribute parallel for
    for (int i = 0; i < n; ++i) out[i] = 3 * in[i];
#pragma omp target update from(out[ : n]) if (fixed)
  }
  // CHECK: kinds.cpp:[[#@LINE+2]]:{{.*}} ferry: stale-on-host: the host reads 'out'
  // CHECK-NEXT: element 5 (bytes 20 to 23)
  sink = products[5];
}

void readBeforeSection() {
  const std::vector<float> line(n, 1);
  const float *points = line.data();
  const int first = fixed ? 9 : 8;
  float sum = 0;
  // CHECK: kinds.cpp:[[#@LINE+3]]:{{.*}} ferry: out-of-bounds: a kernel reads outside the device storage of 'points'
  // CHECK-NEXT: element 7 (bytes 28 to 31)
#pragma omp target map(to : points[8 : 32]) map(sum)
  for (int i = first; i < 40; ++i) sum += points[i] - points[i - 1];
}

void shallowCopy() {
  Field field;
#pragma omp target data map(mapper(deep), tofrom : field) if (fixed)
  // CHECK: kinds.cpp:[[#@LINE+3]]:{{.*}} ferry: unmapped: a kernel writes 'field.values' in the host's memory
  // CHECK: fix: map(field.values[0:N]) together with the struct
#pragma omp target map(field)
  field.values[3] = 1;
  delete[] field.values;
}

} // namespace

int main(int argc, char **) {
  fixed = argc > 1;
  grid.accumulate();
  growWhileMapped();
  staleBothWays();
  readBeforeSection();
  shallowCopy();
}
