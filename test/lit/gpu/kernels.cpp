// Kernels of every mode, reductions, variables and memory routines give the right results.
// RUN: %cxx %s -o %t && %run %t
#include "expect.h"

#include <vector>

extern "C" {
void *llvm_omp_target_lock_mem(void *pointer, size_t bytes, int device);
void llvm_omp_target_unlock_mem(void *pointer, int device);
}

#pragma omp begin declare target
int seed = 20;
struct Seeded {
  Seeded() : value(*static_cast<volatile int *>(&seed) + 1) {}
  int value;
};
Seeded seeded;
#pragma omp end declare target

static void variablesAreConstructedAndUpdated() {
  seed = 100;
#pragma omp target update to(seed)
  int sum = 0;
#pragma omp target map(from : sum)
  sum = seed + seeded.value;
  EXPECT(sum == 121);
}

static void genericTeamsWakeTheirThreads() {
  int rows[40][50] = {};
#pragma omp target teams distribute map(rows)
  for (int row = 0; row < 40; ++row) {
    const int base = 100 * row;
#pragma omp parallel for
    for (int column = 0; column < 50; ++column) rows[row][column] = base + column;
  }
  for (int row = 0; row < 40; ++row)
    for (int column = 0; column < 50; ++column) EXPECT(rows[row][column] == 100 * row + column);
}

// The long loop has more teams than the reduction buffer has records, and its data needs several staging buffers.
static void reductionsRepeat() {
  for (const long count : {1L, 1000L, 3'000'000L, 77L}) {
    std::vector<int> store(count, 2);
    int *values = store.data();
    long sum = 5;
#pragma omp target teams distribute parallel for reduction(+ : sum) map(values[ : count])
    for (long index = 0; index < count; ++index) sum += values[index]++;
    EXPECT(sum == 5 + 2 * count && store.front() == 3 && store.back() == 3);
  }
}

static void deferredRegionsKeepTheirOrder() {
  int value = 1;
  for (int round = 0; round < 20; ++round) {
#pragma omp target map(value) nowait depend(inout : value)
    value = 2 * value % 1001;
  }
#pragma omp taskwait
  EXPECT(value == (1 << 20) % 1001);
}

static void kernelsReachPinnedAndSharedMemory() {
  auto *pinned = static_cast<int *>(omp_alloc(sizeof(int), llvm_omp_target_host_mem_alloc));
  auto *shared = static_cast<int *>(omp_alloc(sizeof(int), llvm_omp_target_shared_mem_alloc));
  std::vector<int> own(1024, 3);
  auto *locked = static_cast<int *>(llvm_omp_target_lock_mem(own.data(), own.size() * sizeof(int), 0));
  EXPECT(pinned && shared && locked);
  *pinned = 4;
#pragma omp target is_device_ptr(pinned, shared, locked)
  *shared = *pinned * locked[1023];
  EXPECT(*shared == 12);
  llvm_omp_target_unlock_mem(own.data(), 0);
  omp_free(pinned, llvm_omp_target_host_mem_alloc);
  omp_free(shared, llvm_omp_target_shared_mem_alloc);
}

static void dataMovesBetweenDevices() {
  const int host = omp_get_initial_device(), last = omp_get_num_devices() - 1;
  long value = 42;
  void *first = omp_target_alloc(sizeof value, 0), *second = omp_target_alloc(sizeof value, last);
  EXPECT(omp_target_memcpy(first, &value, sizeof value, 0, 0, 0, host) == 0);
  EXPECT(omp_target_memcpy(second, first, sizeof value, 0, 0, last, 0) == 0);
#pragma omp target device(last) is_device_ptr(second) map(from : value)
  value = *static_cast<long *>(second) + 1;
  EXPECT(value == 43);
  omp_target_free(first, 0);
  omp_target_free(second, last);
}

static void interopHandsOutAQueue() {
  omp_interop_t object = omp_interop_none;
#pragma omp interop init(targetsync : object)
  int status = 0;
  EXPECT(omp_get_interop_ptr(object, omp_ipr_targetsync, &status) != nullptr);
  const omp_intptr_t vendor = omp_get_interop_int(object, omp_ipr_vendor, &status);
  EXPECT(vendor == 1 || vendor == 11);
#pragma omp interop use(object)
#pragma omp interop destroy(object)
}

int main() {
  expectOwnMemory();
  variablesAreConstructedAndUpdated();
  genericTeamsWakeTheirThreads();
  reductionsRepeat();
  deferredRegionsKeepTheirOrder();
  kernelsReachPinnedAndSharedMemory();
  dataMovesBetweenDevices();
  interopHandsOutAQueue();
}
