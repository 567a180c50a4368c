// A construct that cannot be carried out ends the program with the place, the variable and the cause.
// RUN: %cc %s -o %t
#include "expect.h"
#include <stdint.h>
#include <string.h>

int __tgt_activate_record_replay(void);
void __tgt_push_mapper_component(void *, void *, void *, int64_t, int64_t, void *);
void __tgt_target_data_begin_mapper(void *, int64_t, int32_t, void **, void **, int64_t *, int64_t *, char **, void **);

struct Link {
  struct Link *next;
};

// What a compiler makes of declare mapper(struct Link l) map(l, l.next[:1]).
static void mapLink(void *handle, void *base, void *begin, int64_t size, int64_t type, void *name) {
  __tgt_push_mapper_component(handle, base, begin, size, type, name);
  mapLink(handle, base, ((struct Link *)begin)->next, size, type, name);
  __tgt_push_mapper_component(handle, base, begin, 0, type, name);
}

int main(int argc, char **argv) {
  int grid[200] = {0}, rows[8][8], *null = NULL, *start = grid;
  const long negative = -argc, huge = 1L << 60;
#define CASE(name) if (strcmp(argv[1], name) == 0)

  // RUN: not --crash %run %t partial 2>&1 | FileCheck %s --check-prefix=PARTIAL
  CASE("partial") {
    printf("output so far\n");
#pragma omp target enter data map(to : grid[0 : 100])
#pragma omp target enter data map(to : grid[0 : 200])
    // PARTIAL: output so far
    // PARTIAL-NEXT: constructs.c:[[@LINE-2]]:1: ferry: error: 'grid[0:200]' is only partly present on device 0
    // PARTIAL-NEXT: 800 bytes requested; the first 400 were mapped as 'grid[0:100]' at {{.*}}constructs.c:[[@LINE-4]]:1
  }

  // RUN: not --crash %run %t absent 2>&1 | FileCheck %s --check-prefix=ABSENT
  CASE("absent") {
#pragma omp target map(present, to : grid[4 : 2])
    grid[4] = 1;
    // ABSENT: constructs.c:[[@LINE-2]]:1: ferry: error: 'grid[4:2]' is not present on device 0
  }

  // RUN: not --crash %run %t negative 2>&1 | FileCheck %s --check-prefix=NEGATIVE
  CASE("negative") {
#pragma omp target enter data map(to : start[0 : negative])
    // NEGATIVE: constructs.c:[[@LINE-1]]:1: ferry: error: 'start[0:negative]' has a negative size, -8 bytes
  }

  // RUN: not --crash %run %t huge 2>&1 | FileCheck %s --check-prefix=HUGE
  CASE("huge") {
#pragma omp target enter data map(alloc : start[0 : huge])
    // HUGE: constructs.c:[[@LINE-1]]:1: ferry: error: 'start[0:huge]' runs past the end of memory
  }

  // RUN: not --crash %run %t null 2>&1 | FileCheck %s --check-prefix=NULL
  CASE("null") {
#pragma omp target enter data map(to : null[0 : 4])
    // NULL: constructs.c:[[@LINE-1]]:1: ferry: error: 'null[0:4]' starts at a null pointer
  }

  // RUN: env FERRY_CPU_MEMORY=1MiB not --crash %run %t full 2>&1 | FileCheck %s --check-prefix=FULL
  CASE("full") {
    char *big = malloc(2 << 20);
    EXPECT(omp_target_alloc(2 << 20, 0) == NULL);
#pragma omp target enter data map(alloc : big[0 : 2 << 20])
    // FULL: constructs.c:[[@LINE-1]]:1: ferry: error: device 0 has no room for 'big[0:2 << 20]'
  }

  // RUN: not --crash %run %t device 2>&1 | FileCheck %s --check-prefix=DEVICE
  CASE("device") {
#pragma omp target device(17)
    grid[0] = 1;
    // DEVICE: constructs.c:[[@LINE-2]]:1: ferry: error: there is no device 17
    // DEVICE-NEXT: the devices are 0 to 3, and the host is 4
  }

  // RUN: not --crash %run %t step 2>&1 | FileCheck %s --check-prefix=STEP
  CASE("step") {
#pragma omp target update from(rows[1 : 2 : argc][1 : 2])
    // STEP: ferry: error: 'rows[1:2:argc][1:2]' cannot be updated: this compiler does not pass the step 'argc'
  }

  // RUN: not --crash %run %t cycle 2>&1 | FileCheck %s --check-prefix=CYCLE
  CASE("cycle") {
    struct Link ring = {&ring};
    void *address = &ring, *mapper = (void *)mapLink;
    char *name = ";ring;ring.c;1;1;;";
    int64_t size = sizeof ring, to = 1;
    __tgt_target_data_begin_mapper(NULL, 0, 1, &address, &address, &size, &to, &name, &mapper);
    // CYCLE: ferry: error: the mapper of 'ring' recurses without end
  }

  // RUN: not --crash %run %t replay 2>&1 | FileCheck %s --check-prefix=REPLAY
  CASE("replay") __tgt_activate_record_replay();
  // REPLAY: ferry: error: the program calls __tgt_activate_record_replay, but Ferry leaves out record and replay
}
