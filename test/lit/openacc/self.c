// A true `self` clause keeps a region on the host, with the host's data.
// REQUIRES: gcc-16
// RUN: %gcc %s -o %t && %run %t
#include "expect.h"

static int seenBy(int onHost) {
  int value = 1, seen = 0;
#pragma acc data copyin(value)
  {
    value = 2;
#pragma acc serial self(onHost) present(value) copyout(seen)
    // On purpose: stale-on-device
    seen = value;
  }
  return seen;
}

int main(void) { EXPECT(seenBy(1) == 2 && seenBy(0) == 1); }
