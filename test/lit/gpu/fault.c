// A kernel's own fault, which no fake can raise, names the construct and the kernel.
// REQUIRES: real-gpu
// RUN: %cc %s -o %t && not --crash %run %t 2>&1 | FileCheck %s
#include "expect.h"

int main(void) {
  expectOwnMemory();
  int result = 0;
  volatile int *nowhere = (volatile int *)4096;
  // CHECK: fault.c:[[@LINE+2]]:1: ferry: error: {{.*}}illegal memory access
  // CHECK: kernel __omp_offloading_{{.*}}_main_l[[@LINE+1]]
#pragma omp target is_device_ptr(nowhere) map(result)
  result = *nowhere;
  return result;
}
