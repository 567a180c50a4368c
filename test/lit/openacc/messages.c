// Mistakes are reported at their line, and constructs are traced.
// UNSUPPORTED: checked
// RUN: %gcc-listing %s -o %t
// RUN: not --crash %run %t absent 2>&1 | FileCheck %s --check-prefix=ABSENT
// RUN: not --crash %run %t partly 2>&1 | FileCheck %s --check-prefix=PARTLY
// RUN: not --crash %run %t update 2>&1 | FileCheck %s --check-prefix=UPDATE
// RUN: not --crash %run %t queue 2>&1 | FileCheck %s --check-prefix=QUEUE
// RUN: %run %t free 2>&1 | FileCheck %s --check-prefix=FREE
// RUN: %run %t local 2>&1 | FileCheck %s --check-prefix=LOCAL --implicit-check-not=warning
// RUN: %run %t image 2>&1 | FileCheck %s --check-prefix=IMAGE
// RUN: env LIBOMPTARGET_INFO=-1 %run %t trace 2>&1 | FileCheck %s --check-prefix=TRACE
// RUN: %run %t trace 2>&1 | count 0
// RUN: env FERRY_ACC_FOLLOW_POINTERS=off %run %t word
// RUN: %gcc-listing -fno-pie -no-pie %s -o %t.fixed && %run %t.fixed word 2>&1 | grep "warning: this region is given the host's"
#include "expect.h"
#include <openacc.h>
#include <stdint.h>
#include <string.h>

void GOMP_offload_register_ver(unsigned version, const void *table, int type, const void *image);

static int data[200];

static uintptr_t leaveMapped(void) {
  int local[4] = {0};
  // LOCAL: messages.c:[[@LINE+1]]{{.*}} warning: a local variable that is entered here was still on device 0
#pragma acc enter data copyin(local)
  const uintptr_t address = (uintptr_t)local;
  return address;
}

int main(int count, char **arguments) {
  const char *mistake = arguments[1];
  if (!strcmp(mistake, "absent")) {
    // ABSENT: messages.c:[[@LINE+1]]{{.*}} error: {{.*}} is not present on device 0
#pragma acc serial present(data)
    data[0] = 1;
  } else if (!strcmp(mistake, "partly")) {
#pragma acc enter data copyin(data[ : 100])
    // PARTLY: messages.c:[[@LINE+2]]{{.*}} error: {{.*}} is only partly present on device 0
    // PARTLY-NEXT: 800 bytes requested; the first 400 were mapped as {{.*}}messages.c:[[@LINE-2]]
#pragma acc enter data copyin(data[ : 200])
  } else if (!strcmp(mistake, "update")) {
    // UPDATE: messages.c:[[@LINE+1]]{{.*}} error: {{.*}} is not present on device 0
    acc_update_self(data, sizeof data);
  } else if (!strcmp(mistake, "queue")) {
    // QUEUE: messages.c:[[@LINE+1]]{{.*}} error: -7 names no async queue
    acc_copyin_async(data, sizeof data, -7);
  } else if (!strcmp(mistake, "free")) {
    // FREE: messages.c:[[@LINE+1]]{{.*}} error: acc_free cannot free
    acc_free(acc_copyin(data, sizeof data));
    EXPECT(acc_is_present(data, sizeof data));
    acc_map_data(&count, acc_malloc(sizeof count), sizeof count);
    // FREE: messages.c:[[@LINE+2]]{{.*}} error: acc_free cannot free
    // FREE: call acc_unmap_data first
    acc_free(acc_deviceptr(&count));
  } else if (!strcmp(mistake, "local")) {
    for (int round = 0; round < 2; ++round) EXPECT(!acc_is_present((void *)leaveMapped(), sizeof(int)));
  } else if (!strcmp(mistake, "image")) {
    // IMAGE: warning: Ferry does not launch the image that GCC built for NVIDIA GPUs
    static const void *table[4];
    GOMP_offload_register_ver(1 << 16 | 1, table, acc_device_nvidia, data);
  } else if (!strcmp(mistake, "word")) {
    uintptr_t address = (uintptr_t)data, seen = 0;
#pragma acc data copyin(data)
#pragma acc serial copyout(seen)
    seen = address;
    EXPECT(seen == address);
  } else {
    // TRACE: Entering OpenACC {{.*}}messages.c:[[@LINE+4]]{{.*}} with 1 arguments
    // TRACE-NEXT: copy({{.*}})[800]
    // TRACE: Creating new map entry {{.*}} Size=800
    // TRACE: Copying data from host to device{{.*}} Size=800
#pragma acc data copy(data)
    // TRACE: Entering OpenACC kernel at {{.*}}messages.c:[[@LINE+2]]
    // TRACE: Launching kernel
#pragma acc serial
    data[0] = 1;
    // TRACE: Copying data from device to host{{.*}} Size=800
    // TRACE: Removing map entry
  }
}
