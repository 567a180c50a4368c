// LLVM's OpenACC interface on a GPU. No compiler emits it yet, so the kernel is an OpenMP region's.
// RUN: %cc %s -O1 -L%runtime-dir -lferry -o %t && %run %t
#include "../openacc/Inputs/tgt_acc.h"
#include "expect.h"

// The kernel's parameters are in the order of their first use.
void addAll(int *to, int *amounts, long count) {
#pragma omp target teams is_device_ptr(to, amounts)
  if (omp_get_team_num() == 0 && to && amounts)
    for (long i = 0; i < count; ++i) to[i % 2] += amounts[i];
}

// Clang 19's record of the program's one kernel starts with its handle.
extern const void *__start_omp_offloading_entries[];

void *acc_malloc(size_t), acc_free(void *), acc_memcpy_device_async(void *, void *, size_t, int);
void acc_memcpy_from_device(void *, void *, size_t);
int acc_async_test(int), acc_get_device_type(void);

#define WHOLE(type, variable) {type, &(variable), sizeof(variable)}
#define VALUE(number) {LITERAL, &(long){number}, sizeof(long)}
// An OpenMP kernel's first parameter is its launch environment.
#define ADD(async, ...) callKernel(__start_omp_offloading_entries[0], async, CLAUSES(VALUE(0), __VA_ARGS__))

int main(void) {
  int sums[2] = {7, 7}, pair[2] = {1, 2};
  DATA(enter, WHOLE(ZERO, sums));
  EXPECT(acc_get_device_type() == 5 || acc_get_device_type() == 8);
  EXPECT(ADD(SYNC, WHOLE(MUST_BE_PRESENT, sums), WHOLE(PRIVATE | TO | GANG, pair), VALUE(6 * 2)) == 0);
  DATA(update, WHOLE(FROM, sums));
  EXPECT(sums[0] == 6 && sums[1] == 12);

  // More than a queue holds, each with the firstprivate values of its launch.
  for (int round = 1; round <= 300; ++round) {
    pair[0] = round;
    ADD(1, WHOLE(MUST_BE_PRESENT, sums), WHOLE(PRIVATE | TO, pair), VALUE(1));
  }
  int *copy = acc_malloc(sizeof sums);
  __tgt_acc_wait(&here, 0, 0, -1, 1, (int64_t[]){1}, 2);
  acc_memcpy_device_async(copy, __tgt_acc_get_deviceptr(&here, NULL, 0, sums), sizeof sums, 2);
  callData(__tgt_acc_data_exit, 2, CLAUSES(WHOLE(FROM, sums)));
  while (!acc_async_test(2));
  EXPECT(sums[0] == 6 + 300 * 301 / 2 && !__tgt_acc_get_deviceptr(&here, NULL, 0, sums));
  acc_memcpy_from_device(pair, copy, sizeof pair);
  EXPECT(pair[0] == sums[0]);
  acc_free(copy);
}
