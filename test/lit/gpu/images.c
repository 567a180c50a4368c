// Of several images in one binary, each GPU gets the one that suits it best.
// REQUIRES: fake-gpu
// DEFINE: %{run} = env FAKE_GPU_TRACE=1 OMP_TARGET_OFFLOAD=mandatory
// RUN: %if cuda %{ \
// RUN:   %cc %s -o %t --gpu=sm_80,sm_86,sm_90 && \
// RUN:   %{run} FAKE_GPU_ARCH=sm_80 %run %t 2>&1 | FileCheck %s -DIMAGE=sm_80 && \
// RUN:   %{run} FAKE_GPU_ARCH=sm_89 %run %t 2>&1 | FileCheck %s -DIMAGE=sm_86 && \
// RUN:   %{run} FAKE_GPU_ARCH=sm_90 %run %t 2>&1 | FileCheck %s -DIMAGE=sm_90 && \
// RUN:   %{run} FAKE_GPU_ARCH=sm_75 not --crash %run %t 2>&1 | FileCheck %s --check-prefix=NONE \
// RUN: %} %else %{ \
// RUN:   %cc %s -o %t --gpu=gfx908,gfx90a:xnack+,gfx90a:xnack- && \
// RUN:   %{run} FAKE_GPU_ARCH=gfx908:sramecc+:xnack- %run %t 2>&1 | FileCheck %s -DIMAGE=gfx908 && \
// RUN:   %{run} FAKE_GPU_ARCH=gfx90a:sramecc+:xnack+ %run %t 2>&1 | FileCheck %s -DIMAGE=gfx90a:xnack+ && \
// RUN:   %{run} FAKE_GPU_ARCH=gfx90a:sramecc+:xnack- %run %t 2>&1 | FileCheck %s -DIMAGE=gfx90a:xnack- && \
// RUN:   %{run} FAKE_GPU_ARCH=gfx942 not --crash %run %t 2>&1 | FileCheck %s --check-prefix=NONE \
// RUN: %}
// CHECK: loads an image for [[IMAGE]]{{$}}
// CHECK-NEXT: device 0 of 2 runs __omp_offloading_{{.*}} teams=1 threads=
// NONE: ferry: error:
#include "expect.h"

int main(void) { expectOwnMemory(); }
