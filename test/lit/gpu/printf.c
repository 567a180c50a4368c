// A kernel's output is there when its region ends. Debian's LLVM has no printf for AMD GPUs.
// REQUIRES: cuda
// RUN: %cc %s -o %t && %run %t | FileCheck %s
// CHECK: kernel: 7 2.5 text
// CHECK-NEXT: host
#include "expect.h"

int main(void) {
  expectOwnMemory();
#pragma omp target
  printf("kernel: %d %.1f %s\n", 7, 2.5, "text");
  printf("host\n");
}
