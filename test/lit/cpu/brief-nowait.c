// A region that has been brief runs where it is met; one that takes time overlaps with the host.
// UNSUPPORTED: checked
// RUN: %cc %s -o %t && %run %t
#include "expect.h"
#include <pthread.h>
#include <unistd.h>

static pthread_t ranOn;

static void offload(int microseconds) {
#pragma omp target map(from : ranOn) nowait
  {
    if (microseconds) usleep(microseconds);
    ranOn = pthread_self();
  }
#pragma omp taskwait
}

int main(void) {
  offload(0);
  EXPECT(!pthread_equal(ranOn, pthread_self()));
  for (int round = 0; round < 100000 && !pthread_equal(ranOn, pthread_self()); ++round) offload(0);
  EXPECT(pthread_equal(ranOn, pthread_self()));
  offload(1000);
  offload(1000);
  EXPECT(!pthread_equal(ranOn, pthread_self()));
}
