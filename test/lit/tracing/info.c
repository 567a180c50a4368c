// RUN: %cc -fopenmp-extensions %s -o %t
// RUN: env LIBOMPTARGET_INFO=-1 %run %t 2>&1 | FileCheck %s
//
// Each bit gives its own lines and no others.
// RUN: only() { LIBOMPTARGET_INFO=$1 %run %t > %t.out 2>&1 && grep -qE "$2" %t.out && not grep -vE "$2" %t.out; }
// RUN: only 1 'with [0-9]+ arguments:$|\)\[[0-9]+\] '
// RUN: only 2 'Mapping exists'
// RUN: only 4 'pointer mappings|Host Ptr|info: 0x'
// RUN: only 8 '(Creating new|Removing) map entry'
// RUN: only ' 0X10 ' 'Launching kernel'
// RUN: only 32 'Copying data'
// RUN: only 64 'valid device counterpart'
// RUN: only lots "^ferry: warning: LIBOMPTARGET_INFO='lots' is ignored" && test $(wc -l < %t.out) = 1
// RUN: env LIBOMPTARGET_INFO=0 LIBOMPTARGET_DEBUG=0 %run %t 2>&1 | count 0
//
// RUN: env LIBOMPTARGET_DEBUG=1 %run %t 2>&1 | FileCheck %s --check-prefix=DEBUG --implicit-check-not=info:

// clang-format off
int main(void) {
  int grid[4][16] = {0}, held = 0, scale = 2, elsewhere = 0, *stray = &elsewhere;

// CHECK: omptarget device 0 info: Entering OpenMP data region with being_mapper at info.c:[[#@LINE+9]]:1 with 2 arguments:
// CHECK-DAG: info: to(grid)[256]
// CHECK-DAG: info: alloc(held)[4]
// CHECK-DAG: Creating new map entry with HstPtrBase=[[HOST:0x[0-9a-f]{16}]], HstPtrBegin=[[HOST]], TgtAllocBegin=[[DEVICE:0x[0-9a-f]{16}]], TgtPtrBegin=[[DEVICE]], Size=256, DynRefCount=1, HoldRefCount=0, Name=grid
// CHECK-DAG: Creating new map entry with {{.*}}, Size=4, DynRefCount=0, HoldRefCount=1, Name=held
// CHECK: Copying data from host to device, HstPtr=[[HOST]], TgtPtr=[[DEVICE]], Size=256, Name=grid
// CHECK: OpenMP Host-Device pointer mappings after block at info.c:[[#@LINE+3]]:1:
// CHECK-NEXT: info: Host Ptr Target Ptr Size (B) DynRefCount HoldRefCount Declaration
// CHECK: info: [[HOST]] [[DEVICE]] 256 1 0 grid at info.c:[[#@LINE-10]]:7
#pragma omp target data map(to : grid) map(ompx_hold, alloc : held)
  {
// CHECK: Entering OpenMP kernel at info.c:[[#@LINE+7]]:1 with {{[0-9]}} arguments:
// CHECK-DAG: info: tofrom(grid)[256] (implicit)
// CHECK-DAG: info: firstprivate(scale)[4]
// CHECK-DAG: variable stray does not have a valid device counterpart
// CHECK-DAG: Mapping exists with HstPtrBegin=[[HOST]], TgtPtrBegin=[[DEVICE]], Size=256, DynRefCount=2 (incremented), HoldRefCount=0, Name=grid
// CHECK: Launching kernel __omp_offloading_{{.*}}main_l[[#@LINE+2]] with [1,1,1] blocks and [1,1,1] threads in Generic mode
// CHECK: Mapping exists with HstPtrBegin=[[HOST]], {{.*}} DynRefCount=1 (decremented), HoldRefCount=0
#pragma omp target firstprivate(scale)
    grid[1][3] = stray ? scale : 2;

// CHECK: Updating data within the OpenMP data region with update_mapper at info.c:[[#@LINE+3]]:1
// CHECK: Mapping exists with {{.*}} Size=64, DynRefCount=1 (update suppressed)
// CHECK: Copying data from device to host, TgtPtr={{.*}}, HstPtr={{.*}}, Size=64, Name=grid[1]
#pragma omp target update from(grid[1])
// CHECK: Copying data from host to device, {{.*}}, Size=16, Name=grid[0:4][3:1], Rows=4
#pragma omp target update to(grid[0:4][3:1])

// CHECK: Exiting OpenMP data region with end_mapper at info.c:[[#@LINE+3]]:1
// CHECK: DynRefCount=0 (reset, delayed deletion), HoldRefCount=0
// CHECK: Removing map entry with HstPtrBegin=[[HOST]], TgtPtrBegin=[[DEVICE]], Size=256, Name=grid
#pragma omp target exit data map(delete : grid)
  }
// CHECK: DynRefCount=0, HoldRefCount=0 (decremented, delayed deletion)
// CHECK: OpenMP Host-Device pointer mappings table empty
  return grid[1][3] != 2;
}

// DEBUG: omptarget --> Device 0 is ready to use
// DEBUG: omptarget --> Entry {{[01]}}: Base=[[HOST:0x[0-9a-f]+]], Begin=[[HOST]], Size=256, Type=0x1, Name=grid
// DEBUG: omptarget --> Entering data begin region for device 0 (OpenMP at info.c:
// DEBUG: omptarget --> Took 256 bytes of mapped storage at [[DEVICE:0x[0-9a-f]+]] on device 0, Name=grid
// DEBUG: omptarget --> Creating new map entry with HstPtrBase=[[HOST]]
// DEBUG: omptarget --> Launching target execution __omp_offloading_
// DEBUG: omptarget --> Argument {{[0-9]}}: [[DEVICE]]
// DEBUG: omptarget --> Gave back 256 bytes of mapped storage at [[DEVICE]]
