// RUN: %gcc %s -o %t && %run %t
// A procedure that declares its argument deviceptr leaves nothing in the table, however often it is called.
#include "expect.h"
#include <openacc.h>

static void add(int *onDevice, int amount) {
#pragma acc declare deviceptr(onDevice)
#pragma acc parallel loop
  for (int i = 0; i < 8; ++i) onDevice[i] += amount;
}

int main(void) {
  int host[8] = {0};
  int *device = acc_copyin(host, sizeof host);
  EXPECT(device != host);
  size_t available = acc_get_property(0, acc_get_device_type(), acc_property_free_memory);
  for (int call = 0; call < 100000; ++call) add(device, 1);
  EXPECT(acc_get_property(0, acc_get_device_type(), acc_property_free_memory) == available);
  // On purpose: stale-on-host
  EXPECT(host[5] == 0);
  acc_copyout(host, sizeof host);
  EXPECT(host[5] == 100000 && !acc_is_present(host, sizeof host));
}
