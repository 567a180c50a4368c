// A routine that is misused says why, returns its failure code and changes nothing.
// RUN: %cc %s -o %t && %run %t 2>&1 | FileCheck %s
// RUN: env OMP_TARGET_OFFLOAD=mandatory not --crash %run %t 2>&1 | FileCheck %s --check-prefix=MANDATORY
#include "expect.h"

void llvm_omp_target_free_shared(void *, int);

int main(void) {
  expectOwnMemory();
  const int host = omp_get_initial_device();
  int line[4] = {1, 2, 3, 4}, back = 0;
  int *kept = omp_target_alloc(sizeof line, 0), *freed = omp_target_alloc(sizeof line, 0);
  EXPECT(omp_target_memcpy(kept, line, sizeof line, 0, 0, 0, host) == 0);

  // CHECK: ferry: error: there is no device 99
  // MANDATORY: ferry: error: there is no device 99
  // MANDATORY-NOT: ferry:
  EXPECT(omp_target_alloc(8, 99) == NULL);
  // CHECK: ferry: error: there is no device -7
  EXPECT(omp_target_memcpy(kept, line, 4, 0, 0, -7, host) != 0);
  EXPECT(omp_target_alloc((size_t)-1, 0) == NULL);

  omp_target_free(freed, 0);
  // CHECK: ferry: error: omp_target_free cannot free 0x{{.*}} on device 0
  // CHECK-NEXT: it was freed before
  omp_target_free(freed, 0);
  // CHECK: ferry: error: omp_target_free cannot free 0x{{.*}} on device 1
  omp_target_free(kept, 1);
  // CHECK: ferry: error: omp_target_free cannot free 0x{{.*}} on the host
  omp_target_free(line, host);
  // CHECK: it is device memory, and this routine frees shared memory
  llvm_omp_target_free_shared(kept, 0);

  // CHECK: ferry: error: omp_target_memcpy was given {{.*}} past the end of memory
  EXPECT(omp_target_memcpy(kept, line, (size_t)-4, 0, 0, 0, host) != 0);
  // CHECK: ferry: error: omp_target_memcpy was given a null pointer
  EXPECT(omp_target_memcpy(NULL, line, 4, 0, 0, 0, host) != 0);
  // CHECK: ferry: error: omp_target_memcpy_rect was given 3 elements from index 2 in dimension 0, which has only 4
  const size_t three = 3, two = 2, four = 4;
  EXPECT(omp_target_memcpy_rect(kept, line, sizeof(int), 1, &three, &two, &two, &four, &four, 0, host) != 0);

#pragma omp target data map(to : line)
  {
    // CHECK: cannot be given new storage on device 0
    // CHECK-NEXT: already mapped as 'line' at {{.*}}routines.c:[[@LINE-3]]:1
    EXPECT(omp_target_associate_ptr(line, kept, sizeof line, 0, 0) != 0);
    // CHECK: was not associated with storage on device 0
    EXPECT(omp_target_disassociate_ptr(line, 0) != 0 && PRESENT(line));
    // CHECK: ferry: error: omp_target_free cannot free
    omp_target_free(omp_get_mapped_ptr(line, 0), 0);
  }

  // CHECK-NOT: error
  EXPECT(omp_target_memcpy(&back, kept, sizeof back, 0, 3 * sizeof back, host, 0) == 0 && back == 4);
  omp_target_free(kept, 0);
}
