// The runtime routines and the variables that choose a device.
// RUN: %gcc -I%source-dir/include %s $(%ferry flags gcc) -o %t && %t
// RUN: env ACC_DEVICE_TYPE=' Not_Host' ACC_DEVICE_NUM=2 %t which | grep -x 'type 4, number 2, own memory'
// RUN: env ACC_DEVICE_TYPE=HOST %t which | grep -x 'type 2, number 0, shared memory'
// RUN: env FERRY_CPU_DEVICES=0 %t which | grep -x 'type 2, number 0, shared memory'
// RUN: env ACC_DEVICE_TYPE=fpga %t which 2>&1 | grep "warning: ACC_DEVICE_TYPE='fpga'"
// RUN: env ACC_DEVICE_NUM=4 not --crash %t which 2>&1 | grep 'error: there is no CPU device 4'
// RUN: env ACC_DEVICE_TYPE=nvidia not --crash %t which 2>&1 | grep 'does not launch the GPU images that GCC builds'
//
// Ferry has every routine of libgomp at the same version, apart from three of the profiling interface.
// RUN: names() { nm -D --defined-only "$1" | grep -oE ' T (acc|GOACC)_.*' | sort; }
// RUN: comm -23 <(names $(gcc -print-file-name=libgomp.so)) <(names %runtime-dir/libferry.so) > %t.missing
// RUN: not grep -vE 'acc_(prof_lookup|prof_unregister|register_library)@' %t.missing
#include "expect.h"
#include <ferry/openacc.h>
#include <string.h>

static int hasOwnMemory(void) {
  int probe = 0;
#pragma acc serial copyin(probe)
  probe = 1;
  return probe == 0;
}

static void dataRoutinesCountReferences(void) {
  int a[4] = {1, 2, 3, 4};
  int *device = acc_copyin(a, sizeof a);
  EXPECT(device != a && acc_create(a + 1, sizeof(int)) == device + 1 && acc_pcopyin(a, sizeof a) == device);
  EXPECT(acc_deviceptr(a + 2) == device + 2 && acc_hostptr(device + 3) == a + 3 && !acc_hostptr(a));
  EXPECT(acc_is_present(a, 0) && !acc_is_present(a, sizeof a + 1) && !acc_copyin(NULL, 4) && !acc_copyin(a, 0));
  device[0] = device[1] = 9;
  acc_copyout(a, sizeof a);
  acc_update_self(a + 1, sizeof(int));
  EXPECT(a[0] == 1 && a[1] == 9);
  acc_copyout_finalize_async(a, sizeof a, 1);
  EXPECT(a[0] == 1 && !acc_deviceptr(a));
  acc_wait_device(1, 0);
  EXPECT(a[0] == 9);
}

static void mappedMemoryStaysThePrograms(void) {
  int host[2] = {1, 2}, *first = acc_malloc(sizeof host), *second = acc_malloc(sizeof host);
  acc_memcpy_to_device_async(first, host, sizeof host, 1);
  acc_memcpy_device_async(second, first, sizeof host, 1);
  acc_map_data(host, second, sizeof host);
#pragma acc serial copy(host) wait(1)
  host[0] += host[1];
  acc_delete(host, sizeof host);
  EXPECT(host[0] == 1 && acc_deviceptr(host) == second);
  acc_unmap_data(host);
  acc_memcpy_from_device(host, second, sizeof host);
  EXPECT(host[0] == 3 && !acc_is_present(host, sizeof host) && !acc_malloc(0) && !acc_malloc((size_t)1 << 50));
  acc_free(first);
  acc_free(second);
}

static void eachDeviceHasItsOwnData(void) {
  int x = 1;
  EXPECT(acc_get_num_devices(acc_device_not_host) == 4 && acc_get_num_devices(acc_device_host) == 1);
  EXPECT(acc_get_num_devices(acc_device_nvidia) == 0 && !acc_get_cuda_stream(1));
  acc_copyin(&x, sizeof x);
  acc_init_device(3, acc_device_not_host);
  EXPECT(acc_get_device_num(acc_device_not_host) == 3 && !acc_is_present(&x, sizeof x));
  x = 2;
  acc_copyin(&x, sizeof x);
  acc_memcpy_d2d(&x, &x, sizeof x, 3, 0);
  acc_update_self_async(&x, sizeof x, 1);
  acc_set_device_num(-1, acc_device_not_host);
  acc_wait_all();
  EXPECT(x == 2 && !acc_async_test_all_device(3));
  acc_shutdown_device(3, acc_device_not_host);
  EXPECT(x == 1 && acc_is_present(&x, sizeof x));
  acc_shutdown(acc_device_not_host);
  EXPECT(!acc_is_present(&x, sizeof x));
}

static void theHostCanBeTheDevice(void) {
  int inside = 0;
#pragma acc serial copyout(inside)
  inside = acc_on_device(acc_device_not_host) && !acc_on_device(acc_device_host);
  EXPECT(inside && acc_on_device(acc_device_host));
  EXPECT(strcmp(acc_get_property_string(0, acc_device_current, acc_property_name), "CPU") == 0);
  EXPECT(acc_get_property(0, acc_device_not_host, acc_property_shared_memory_support) == 0);

  acc_set_device_type(acc_device_host);
  EXPECT(acc_get_device_type() == acc_device_host && !hasOwnMemory() && acc_deviceptr(&inside) == &inside);
  acc_set_device_type(acc_device_default);
  EXPECT(acc_get_device_type() == acc_device_not_host && hasOwnMemory());
}

int main(int count, char **arguments) {
  if (count > 1) {
    const int own = hasOwnMemory();
    printf("type %d, number %d, %s memory\n", acc_get_device_type(), acc_get_device_num(acc_get_device_type()),
           own ? "own" : "shared");
    return 0;
  }
  dataRoutinesCountReferences();
  mappedMemoryStaysThePrograms();
  eachDeviceHasItsOwnData();
  theHostCanBeTheDevice();
}
