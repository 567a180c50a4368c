// RUN: %cc %s -o %t && %run %t | FileCheck %s
#include "expect.h"
#include <stdint.h>

#define ITEMS int32_t count, void **bases, void **begins, int64_t *sizes, int64_t *types
void __tgt_target_data_begin(int64_t device, ITEMS), __tgt_target_data_update(int64_t device, ITEMS);
void __tgt_target_data_end_nowait(int64_t device, ITEMS, int32_t, void *, int32_t, void *);
int __tgt_print_device_info(int64_t device);

int main(void) {
  int value = 1;
  void *address = &value;
  int64_t size = sizeof value, to = 1, from = 2, release = 0;
  __tgt_target_data_begin(-1, 1, &address, &address, &size, &to);
#pragma omp target map(value)
  ++value;
  // On purpose: stale-on-host
  EXPECT(value == 1);
  __tgt_target_data_update(-1, 1, &address, &address, &size, &from);
  __tgt_target_data_end_nowait(-1, 1, &address, &address, &size, &release, 0, NULL, 0, NULL);
  EXPECT(value == 2 && !PRESENT(&value));

  // CHECK: Device 1
  // CHECK-NEXT: Plugin host
  EXPECT(__tgt_print_device_info(1));
}
