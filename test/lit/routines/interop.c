// RUN: %cc %s -o %t && %run %t && env LD_LIBRARY_PATH=%runtime-dir %t
#include "expect.h"
#include <string.h>

int ompx_interop_add_completion_callback(omp_interop_t, void (*)(omp_interop_t, void *), void *);

static void count(omp_interop_t interop, void *calls) { *(int *)calls += interop != omp_interop_none; }

int main(void) {
  expectOwnMemory();
  int value = 0, code = 99, calls = 0;
  omp_interop_t interop = omp_interop_none;
  EXPECT(omp_get_interop_int(interop, omp_ipr_device_num, &code) == 0 && code == omp_irc_empty);

#pragma omp target map(value) nowait depend(out : value)
  for (volatile int spin = 0; spin < 1000000; ++spin) value = 1;
#pragma omp interop init(targetsync : interop) device(1) depend(in : value)
  EXPECT(value == 1);
  EXPECT(omp_get_interop_int(interop, omp_ipr_device_num, &code) == 1 && code == omp_irc_success);
  EXPECT(omp_get_interop_str(interop, omp_ipr_vendor_name, &code) && code == omp_irc_success);
  EXPECT(!omp_get_interop_ptr(interop, omp_ipr_device_num, &code) && code == omp_irc_type_int);
  EXPECT(!omp_get_interop_int(interop, (omp_interop_property_t)5, &code) && code == omp_irc_out_of_range);
  EXPECT(strcmp(omp_get_interop_name(interop, omp_ipr_targetsync), "targetsync") == 0);

  ompx_interop_add_completion_callback(interop, count, &calls);
#pragma omp interop use(interop)
  EXPECT(calls == 1);
#pragma omp interop destroy(interop)
  EXPECT(calls == 1 && interop == omp_interop_none);
}
