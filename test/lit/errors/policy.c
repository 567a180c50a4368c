// OMP_TARGET_OFFLOAD and OMP_DEFAULT_DEVICE decide where a region runs.
// RUN: %cc %s -o %t
// RUN: env OMP_DEFAULT_DEVICE=2 OMP_TARGET_OFFLOAD=' Mandatory ' %run %t 2>&1 | FileCheck %s -DWHERE='2 of 4'
// RUN: env OMP_DEFAULT_DEVICE=4 %run %t 2>&1 | FileCheck %s -DWHERE='host of 4'
// RUN: env OMP_TARGET_OFFLOAD=disabled %run %t 2>&1 | FileCheck %s -DWHERE='host of 0'
// RUN: env FERRY_CPU_DEVICES=0 %run %t 2>&1 | FileCheck %s -DWHERE='host of 0'
// CHECK-NOT: ferry
// CHECK: ran on [[WHERE]]

// RUN: env FERRY_CPU_DEVICES=0 OMP_TARGET_OFFLOAD=mandatory not --crash %run %t 2>&1 | FileCheck %s --check-prefix=NONE
// NONE: policy.c:{{.*}}: ferry: error: OMP_TARGET_OFFLOAD is mandatory, but there is no device
// NONE-NEXT: host: {{.*}}FERRY_CPU_DEVICES

// RUN: env OMP_TARGET_OFFLOAD=sometimes %run %t 2>&1 | FileCheck %s --check-prefix=UNREADABLE
// UNREADABLE: ferry: warning: {{.*}}OMP_TARGET_OFFLOAD
// UNREADABLE-NOT: ferry
// UNREADABLE: ran on 0 of 4
#include "expect.h"

int main(void) {
  int number = -1;
#pragma omp target map(number)
  if (!omp_is_initial_device()) number = omp_get_device_num();
  number < 0 ? printf("ran on host") : printf("ran on %d", number);
  printf(" of %d\n", omp_get_num_devices());
}
