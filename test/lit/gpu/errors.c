// A failure names the call, the kernel and the source line. Whichever step fails, the program ends with the right
// result or with an error.
// REQUIRES: fake-gpu
// RUN: %cc %s -o %t

// RUN: env FAKE_GPU_FAIL=kernel:1 not --crash %run %t 2>&1 | FileCheck %s --check-prefix=FAULT
// RUN: env FAKE_GPU_FAIL=%if cuda %{cuMemcpyHtoDAsync%} %else %{hsa_amd_memory_async_copy%}:2 \
// RUN:   not --crash %run %t 2>&1 | FileCheck %s --check-prefix=COPY
// RUN: env FAKE_GPU_COUNT=0 OMP_TARGET_OFFLOAD=mandatory not --crash %run %t 2>&1 | FileCheck %s --check-prefix=NONE
// RUN: %S/Inputs/fail-each-step %run %t | FileCheck %s --check-prefix=SWEEP
// NONE: ferry: error:
// NONE: {{CUDA|ROCR}}_VISIBLE_DEVICES
// SWEEP: {{[1-9][0-9]+}} steps
#include "expect.h"

int main(void) {
  int values[100], sum = 0;
  for (int index = 0; index < 100; ++index) values[index] = index;
  // FAULT: errors.c:[[@LINE+3]]:1: ferry: error: {{.*}}illegal memory access
  // FAULT: kernel __omp_offloading_{{.*}}_main_l[[@LINE+2]]
  // COPY: errors.c:[[@LINE+1]]:1: ferry: error: {{cuMemcpyHtoDAsync|hsa_amd_memory_async_copy}} failed
#pragma omp target teams distribute parallel for reduction(+ : sum) map(values)
  for (int index = 0; index < 100; ++index) sum += values[index]++;
  EXPECT(sum == 4950 && values[99] == 100);
}
