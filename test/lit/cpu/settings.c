// The number of CPU devices and the size of their memory.
// RUN: %cc %s -o %t
// RUN: %run %t | FileCheck %s -DDEVICES=4 -DFITS=yes
// RUN: env FERRY_CPU_DEVICES=7 FERRY_CPU_MEMORY=' 64 mib' %run %t | FileCheck %s -DDEVICES=7 -DFITS=no
// RUN: env FERRY_CPU_DEVICES=0 %run %t | FileCheck %s --check-prefix=NONE
// CHECK: [[DEVICES]] devices; each has its own globals: yes; twice 40 MiB fit: [[FITS]]
// NONE: 0 devices
#include "expect.h"

int counter = 100;
#pragma omp declare target(counter)

int main(void) {
  const int devices = omp_get_num_devices();
  int apart = 1;
  for (int device = 0; device < devices; ++device) {
#pragma omp target device(device) map(apart)
    apart &= counter++ == 100;
  }
  // On purpose: stale-on-host
  EXPECT(counter == 100);

  void *first = omp_target_alloc(40 << 20, 0), *second = omp_target_alloc(40 << 20, 0);
  EXPECT(first);
  printf("%d devices; each has its own globals: %s; twice 40 MiB fit: %s\n", devices, apart ? "yes" : "no",
         second ? "yes" : "no");
  omp_target_free(first, 0);
  omp_target_free(second, 0);
}
