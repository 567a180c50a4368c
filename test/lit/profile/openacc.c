// GCC passes no names or lines, so both come from DWARF. Each queue has a track.
// REQUIRES: has-gcc
// RUN: %gcc %s -o %t && %ferry profile --output %t.json -- %t 2>&1 | FileCheck %s
// RUN: %read-json %t.json | grep '"device 0 queue 7"'
int main(void) {
  static int table[256], sum;
  for (int round = 0; round < 3; ++round) {
    // CHECK: openacc.c:[[#@LINE+2]] compute 3 {{.*}} 3.0 KiB 12 B 1.0 KiB
    // CHECK: openacc.c:[[#@LINE+1]] sent-again table 2 2.0 KiB keep it on the device with 'data copyin(table)'
#pragma acc serial copyin(table) copy(sum) async(7)
    sum += table[round] + 1;
#pragma acc wait(7)
  }
  return sum != 3;
}
