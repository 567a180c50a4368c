// A mapper that names only a member's pointee must leave nothing behind (llvm-project 60106),
// and must not release a struct that an enclosing region still holds.
// RUN: %cxx %s -o %t && %run %t
#include "expect.h"

struct Signal {
  float *samples;
};
#pragma omp declare mapper(samplesOnly : Signal s) map(s.samples[0 : 32])

static void amplify(Signal &signal) {
#pragma omp target map(mapper(samplesOnly), tofrom : signal)
  for (int i = 0; i < 32; ++i) signal.samples[i] *= 2;
}

int main() {
  expectOwnMemory();
  float samples[32] = {1, 2, 3};
  Signal signal{samples};

  amplify(signal);
  EXPECT(samples[2] == 6 && signal.samples == samples);
  EXPECT(!PRESENT(samples));
  EXPECT(!PRESENT(&signal));

#pragma omp target data map(mapper(samplesOnly), tofrom : signal)
  {
    amplify(signal);
    // On purpose: stale-on-host
    EXPECT(samples[2] == 6);
    EXPECT(PRESENT(samples) && PRESENT(&signal));
  }
  EXPECT(samples[2] == 12 && signal.samples == samples);
  EXPECT(!PRESENT(samples) && !PRESENT(&signal));
}
