// Data clauses in C, unoptimised and optimised.
// RUN: %gcc %s -o %t && %run %t
// RUN: %gcc -O2 %s -o %t && %run %t
#include "expect.h"
#include <openacc.h>
#include <stdint.h>

#define PRESENT(variable) acc_is_present(&(variable), sizeof(variable))

static void regionsCopyOnlyWhatTheyMake(void) {
  int a[4] = {1, 2, 3, 4}, out[4] = {0}, in = 5;
#pragma acc data copy(a) copyout(out)
  {
    a[0] = 100;
#pragma acc parallel loop copy(a) firstprivate(in)
    // On purpose: stale-on-device
    for (int i = 0; i < 4; ++i) out[i] = a[i]++ + in;
    // On purpose: stale-on-host
    EXPECT(out[0] == 0 && a[1] == 2);
#pragma acc update self(a[1 : 2])
    // On purpose: stale-on-host
    EXPECT(a[0] == 100 && a[1] == 3 && a[2] == 4 && a[3] == 4);
  }
  EXPECT(a[0] == 2 && out[3] == 9 && !PRESENT(a) && !PRESENT(out));
}

static void finalizeDropsOnlyDynamicReferences(void) {
  int x = 1;
#pragma acc enter data copyin(x)
#pragma acc enter data copyin(x)
#pragma acc data copy(x)
  {
#pragma acc serial present(x)
    x = 2;
#pragma acc exit data copyout(x) finalize
#pragma acc exit data delete(x)
    // On purpose: stale-on-host
    EXPECT(x == 1 && PRESENT(x));
  }
  EXPECT(x == 2 && !PRESENT(x));
}

static void optionalClausesPassOverAbsentData(int no) {
  int a[2] = {1, 1}, *onDevice = NULL;
#pragma acc update self(a) if_present
#pragma acc enter data copyin(a) if (no)
#pragma acc data no_create(a)
  {
    EXPECT(!PRESENT(a));
    // On purpose: unmapped
#pragma acc serial no_create(a)
    a[0] = 2;
#pragma acc host_data use_device(a) if_present
    onDevice = a;
    EXPECT(a[0] == 2 && onDevice == a);
#pragma acc enter data copyin(a)
  }
  EXPECT(PRESENT(a)); // the region took no reference, so it gave none back
#pragma acc serial no_create(a)
  a[0] = 3;
#pragma acc serial copy(a) if (no)
  a[1] = 4;
#pragma acc host_data use_device(a)
  onDevice = a;
  // On purpose: stale-on-device, stale-on-host
  EXPECT(a[0] == 2 && a[1] == 4 && onDevice == acc_deviceptr(a) && onDevice[0] == 3 && onDevice[1] == 1);
#pragma acc exit data delete(a)
}

struct Pair {
  int count, *left, *right;
};

static int *deviceValueOf(int **pointer) { return *(int **)acc_deviceptr(pointer); }

static void membersShareTheirStruct(void) {
  int left[4] = {0, 1, 2, 3};
  struct Pair pair = {2, left, NULL};
#pragma acc serial copy(pair.count, pair.left[1 : 2])
  pair.left[2] += pair.count++;
  EXPECT(left[2] == 4 && pair.count == 3 && pair.left == left && !PRESENT(pair.count) && !PRESENT(left[1]));
}

static void eachClauseHasItsOwnReference(void) {
  struct {
    int first, second, *pointer;
  } s = {1, 2, &(int){3}};
#pragma acc enter data copyin(s.first, s.second, s.pointer[ : 1])
#pragma acc serial present(s.first, s.second, s.pointer[ : 1])
  s.first = s.second += *s.pointer;
#pragma acc exit data copyout(s.first) delete(s.pointer[ : 1])
  // On purpose: stale-on-host
  EXPECT(s.first == 5 && s.second == 2);
#pragma acc exit data copyout(s.second)
  EXPECT(s.second == 5 && !PRESENT(s.second));

#pragma acc enter data copyin(s)
#pragma acc enter data copyin(s.first, s.second)
#pragma acc exit data delete(s.first)
#pragma acc exit data delete(s.second)
  EXPECT(PRESENT(s));
#pragma acc exit data delete(s)
}

static void pointeesTakeNoReferenceOnTheirStruct(void) {
  int left[2] = {1, 2}, right[2] = {3, 4};
  struct Pair pair = {0, left, right};
#pragma acc enter data copyin(pair)
#pragma acc enter data copyin(pair.left[ : 2], pair.right[ : 2])
#pragma acc serial present(pair)
  pair.count = pair.left[1] += pair.right[1];
#pragma acc exit data copyout(pair.left[ : 2])
#pragma acc exit data delete(pair.right[ : 2]) finalize
  EXPECT(PRESENT(pair) && left[1] == 6 && deviceValueOf(&pair.left) == left);
#pragma acc exit data copyout(pair)
  EXPECT(!PRESENT(pair) && pair.count == 6 && pair.right == right);

  struct {
    int *only;
  } box = {left};
#pragma acc enter data copyin(box)
#pragma acc enter data copyin(box.only[ : 2])
#pragma acc exit data delete(box.only[ : 2])
  EXPECT(PRESENT(box));
#pragma acc exit data delete(box)
  EXPECT(!PRESENT(box) && !PRESENT(left));
}

static void attachmentsAreCounted(void) {
  int left[2] = {0};
  struct Pair pair = {0, left, NULL};
#pragma acc data copy(pair, left)
  {
#pragma acc enter data attach(pair.left)
    acc_attach((void **)&pair.left);
#pragma acc serial attach(pair.left)
    pair.left[0] = 7;
#pragma acc update self(pair)
#pragma acc exit data detach(pair.left)
    EXPECT(pair.left == left && deviceValueOf(&pair.left) == acc_deviceptr(left));
    acc_detach((void **)&pair.left);
    EXPECT(deviceValueOf(&pair.left) == left);
    acc_attach((void **)&pair.left);
    acc_attach((void **)&pair.left);
#pragma acc exit data detach(pair.left) finalize
    // On purpose: stale-on-host
    EXPECT(deviceValueOf(&pair.left) == left && left[0] == 0);
  }
  EXPECT(left[0] == 7);
}

static void pointersWithoutClausesFollowTheirData(void) {
  int *data = calloc(8, sizeof(int)), *middle = data + 4, same = -1;
#pragma acc enter data copyin(data[ : 8])
#pragma acc parallel
  data[0] = 1;
#pragma acc kernels default(present)
  middle[0] = 2;
  // On purpose: stale-on-host
  EXPECT(data[0] == 0 && data[4] == 0 && middle == data + 4);
  uintptr_t onHost = (uintptr_t)data;
#pragma acc serial present(data[ : 8]) copyout(same)
  same = (uintptr_t)data == onHost;
#pragma acc exit data copyout(data[ : 8])
  EXPECT(data[0] == 1 && data[4] == 2 && same == 0);
  free(data);
}

static void devicePointersAreUsedAsTheyAre(void) {
  int *device = acc_malloc(sizeof(int)), value = 0;
#pragma acc data deviceptr(device)
  {
    EXPECT(!PRESENT(device));
#pragma acc parallel async
    *device = 8;
  }
#pragma acc kernels deviceptr(device) wait
  ++*device;
  acc_memcpy_from_device(&value, device, sizeof value);
  EXPECT(value == 9);
  acc_free(device);
}

int main(int count, char **arguments) {
  const size_t available = acc_get_property(0, acc_device_not_host, acc_property_free_memory);
  regionsCopyOnlyWhatTheyMake();
  finalizeDropsOnlyDynamicReferences();
  optionalClausesPassOverAbsentData(count > 1);
  membersShareTheirStruct();
  eachClauseHasItsOwnReference();
  pointeesTakeNoReferenceOnTheirStruct();
  attachmentsAreCounted();
  pointersWithoutClausesFollowTheirData();
  devicePointersAreUsedAsTheyAre();
  EXPECT(acc_get_property(0, acc_device_not_host, acc_property_free_memory) == available);
}
