// The driver calls of one construct in a steady state. docs/gpus.md has these figures.
// REQUIRES: fake-gpu
// RUN: %cxx %s -O1 -o %t -L%binary-dir/test/gpu/drivers -lfake_gpu
// RUN: %run %t | sed -E 's/ (cuCtxSetCurrent|hsa_queue_[a-z]+_[a-z]+_index|hsa_signal_store|barrier packet)[^=]*=[0-9]+//g' \
// RUN:   | FileCheck %s --match-full-lines --check-prefix=%if cuda %{CUDA%} %else %{AMD%}
//
// The calls that are filtered out only touch host memory.
// CUDA: launch-present: cuLaunchKernel=1 cuStreamSynchronize=1
// CUDA: launch-copy: cuLaunchKernel=1 cuMemcpyDtoHAsync=1 cuMemcpyHtoDAsync=1 cuStreamSynchronize=1
// CUDA: mapper-rows: cuLaunchKernel=1 cuMemcpyDtoHAsync={{[1-4]}} cuMemcpyHtoDAsync={{[1-4]}} cuStreamSynchronize=1
// CUDA: update-column: cuMemcpy2DAsync=1 cuStreamSynchronize=1
// CUDA: reduction: cuLaunchKernel=1 cuMemcpyDtoHAsync=1 cuMemcpyHtoDAsync=2 cuStreamSynchronize=1
// AMD: launch-present: hsa_signal_wait_scacquire=1 kernel dispatch packet=1
// AMD: launch-copy: hsa_amd_memory_async_copy=2 hsa_signal_wait_scacquire=1 kernel dispatch packet=1
// AMD: mapper-rows: hsa_amd_memory_async_copy={{[2-8]}} hsa_signal_wait_scacquire=1 kernel dispatch packet=1
// AMD: update-column: hsa_amd_memory_async_copy_rect=1 hsa_signal_wait_scacquire=1
// AMD: reduction: hsa_amd_memory_async_copy=3 hsa_signal_wait_scacquire=1 kernel dispatch packet=1
#include "expect.h"

#include <vector>

extern "C" void fakeGpuReportCalls(const char *label, long operations);

template <class Construct> static void count(const char *label, Construct construct) {
  constexpr int rounds = 4;
  for (int round = 0; round < rounds; ++round) construct();
  fakeGpuReportCalls(nullptr, 0);
  for (int round = 0; round < rounds; ++round) construct();
  fakeGpuReportCalls(label, rounds);
}

struct Row {
  int length;
  double *values;
};
#pragma omp declare mapper(Row row) map(row, row.values[ : row.length])

static void launchPresent() {
  std::vector<int> store(8 * 64);
  int *a = store.data(), *b = a + 64, *c = b + 64, *d = c + 64, *e = d + 64, *f = e + 64, *g = f + 64, *h = g + 64;
#pragma omp target data map(a[ : 64], b[ : 64], c[ : 64], d[ : 64], e[ : 64], f[ : 64], g[ : 64], h[ : 64])
  count("launch-present", [=] {
#pragma omp target map(a[ : 64], b[ : 64], c[ : 64], d[ : 64], e[ : 64], f[ : 64], g[ : 64], h[ : 64])
    a[0] += 1 + b[0] + c[0] + d[0] + e[0] + f[0] + g[0] + h[0];
  });
  EXPECT(a[0] == 8);
}

static void launchCopy() {
  count("launch-copy", [] {
    int a[16] = {}, b[16] = {1}, c[16] = {}, d[16] = {}, e[16] = {}, f[16] = {}, g[16] = {}, h[16] = {2};
#pragma omp target map(a, b, c, d, e, f, g, h)
    a[0] += 1 + b[0] + c[0] + d[0] + e[0] + f[0] + g[0] + h[0];
    EXPECT(a[0] == 4);
  });
}

static void mapperRows() {
  constexpr int rowCount = 2000;
  std::vector<double> store(rowCount * 8);
  std::vector<Row> table(rowCount);
  for (int index = 0; index < rowCount; ++index) table[index] = {8, &store[8 * index]};
  count("mapper-rows", [rows = table.data()] {
    Row *mapped = rows;
#pragma omp target map(mapped[ : rowCount])
    for (int index = 0; index < rowCount; ++index) mapped[index].values[0] += 1;
  });
  EXPECT(store[8 * (rowCount - 1)] == 8);
}

static void updateColumn() {
  static double grid[1024][1024];
#pragma omp target data map(to : grid)
  count("update-column", [] {
    grid[1023][5] = 1;
#pragma omp target update from(grid[0 : 1024][5 : 1])
    EXPECT(grid[1023][5] == 0);
  });
}

static void reduction() {
  count("reduction", [] {
    long sum = 0;
#pragma omp target teams distribute parallel for reduction(+ : sum)
    for (int index = 0; index < 100; ++index) sum += index;
    EXPECT(sum == 4950);
  });
}

int main() {
  expectOwnMemory();
  launchPresent();
  launchCopy();
  mapperRows();
  updateColumn();
  reduction();
}
