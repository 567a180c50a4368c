// The program turns the trace on and off, and asks for the tables itself.
// RUN: %cc %s -o %t && %run %t > %t.out 2> %t.err
// RUN: FileCheck %s --check-prefix=TRACE --implicit-check-not=info: < %t.err
// RUN: FileCheck %s --check-prefix=TABLE < %t.out
// RUN: env LIBOMPTARGET_INFO=8 %run %t 2>&1 | FileCheck %s --check-prefix=BOTH

void __tgt_set_info_flag(unsigned);
void ompx_dump_mapping_tables(void);

#pragma omp declare target
int global[3];
#pragma omp end declare target

int main(void) {
  int before = 0, during = 0, after = 0;
#pragma omp target enter data map(to : before)
  __tgt_set_info_flag(0x20);
#pragma omp target enter data map(to : during)
  __tgt_set_info_flag(0);
#pragma omp target enter data map(to : after) device(1)
  ompx_dump_mapping_tables();
#pragma omp target exit data map(from : before, during)
#pragma omp target exit data map(from : after) device(1)
}

// TRACE: omptarget device 0 info: Copying data from host to device, {{.*}} Size=4, Name=during

// TABLE: device 0 info: OpenMP Host-Device pointer mappings after block at libomptarget:0:0:
// TABLE-NEXT: device 0 info: Host Ptr Target Ptr Size (B) DynRefCount HoldRefCount Declaration
// TABLE-DAG: device 0 info: 0x{{.*}} 12 INF 0 global at
// TABLE-DAG: device 0 info: 0x{{.*}} 4 1 0 before at info-routines.c:15:7
// TABLE: device 1 info: 0x{{.*}} 4 1 0 after at
// TABLE: device 2 info: OpenMP Host-Device pointer mappings table empty

// BOTH: Creating new map entry {{.*}} Name=before
// BOTH-NOT: map entry
