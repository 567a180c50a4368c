// The device memory routines, between every pair of places.
// RUN: %cc %s -o %t && %run %t
#include "expect.h"
#include <string.h>

void *llvm_omp_target_alloc_host(size_t, int), *llvm_omp_target_alloc_shared(size_t, int);
void *llvm_omp_target_lock_mem(void *, size_t, int);
void llvm_omp_target_free_host(void *, int), llvm_omp_target_free_shared(void *, int);
void llvm_omp_target_unlock_mem(void *, int);

static int host;

static void copiesVisitEveryDevice(void) {
  char text[8] = "ferried", back[8] = {0};
  void *last = text;
  int lastDevice = host;
  for (int device = 0; device <= host; ++device) {
    void *next = omp_target_alloc(32, device);
    EXPECT(omp_target_memset(next, 0, 32, device) == next);
    EXPECT(omp_target_memcpy(next, last, 8, device + 1, device, device, lastDevice) == 0);
    if (last != text) omp_target_free(last, lastDevice);
    last = next;
    lastDevice = device;
  }
  EXPECT(omp_target_memcpy(back, last, 8, 0, host + 1, host, host) == 0 && strcmp(back, text) == 0);
  omp_target_free(last, host);
  EXPECT(omp_target_alloc(0, 0) == NULL);
  omp_target_free(NULL, 0);
}

static void rectanglesKeepTheirShape(void) {
  int source[3][4][5], target[3][4][5] = {0};
  for (int index = 0; index < 60; ++index) ((int *)source)[index] = index + 1;
  const size_t volume[] = {2, 3, 2}, offsets[] = {1, 1, 2}, zeros[] = {0, 0, 0}, extents[] = {3, 4, 5};
  void *packed = omp_target_alloc(12 * sizeof(int), 0), *spread = omp_target_alloc(sizeof source, 1);
  EXPECT(omp_target_memcpy_rect(NULL, NULL, 0, 0, NULL, NULL, NULL, NULL, NULL, 0, host) >= 3);
  EXPECT(omp_target_memcpy_rect(packed, source, sizeof(int), 3, volume, zeros, offsets, volume, extents, 0, host) == 0);
  EXPECT(omp_target_memcpy_rect(spread, packed, sizeof(int), 3, volume, zeros, zeros, extents, volume, 1, 0) == 0);
  EXPECT(omp_target_memcpy_rect_async(target, spread, sizeof(int), 3, volume, offsets, zeros, extents, extents, host, 1,
                                      0, NULL) == 0);
#pragma omp taskwait
  for (int index = 0; index < 60; ++index) {
    const int named = index >= 20 && index / 5 % 4 >= 1 && (index % 5 == 2 || index % 5 == 3);
    EXPECT(((int *)target)[index] == (named ? index + 1 : 0));
  }
  omp_target_free(packed, 0);
  omp_target_free(spread, 1);
}

static void asynchronousFormsObeyTheirDependObjects(void) {
  unsigned char *storage = omp_target_alloc(4, 0), result[4] = {0};
  omp_depend_t order;
#pragma omp depobj(order) depend(inout : result)
  EXPECT(omp_target_memset_async(storage, 7, 4, 0, 1, &order) == storage);
#pragma omp target is_device_ptr(storage) nowait depend(depobj : order)
  for (volatile int spin = 0; spin < 1000000; ++spin) storage[1] = storage[0] + 1;
  EXPECT(omp_target_memcpy_async(result, storage, 4, 0, 0, host, 0, 1, &order) == 0);
#pragma omp taskwait depend(in : result)
  EXPECT(result[0] == 7 && result[1] == 8 && result[3] == 7);
#pragma omp depobj(order) destroy
  omp_target_free(storage, 0);
}

static void associatedStorageStandsForTheHostData(void) {
  int line[2] = {1, 2}, *storage = omp_target_alloc(4 * sizeof(int), 0);
  EXPECT(omp_target_associate_ptr(line, storage, sizeof line, sizeof(int), 0) == 0);
  EXPECT(omp_target_associate_ptr(line, storage, sizeof line, sizeof(int), 0) == 0);
  EXPECT(omp_get_mapped_ptr(&line[1], 0) == storage + 2 && !omp_target_is_present(line, 1));
#pragma omp target map(line)
  line[0] = 9;
  // On purpose: stale-on-host
  EXPECT(line[0] == 1);
#pragma omp target update from(line[0 : 1])
  EXPECT(line[0] == 9 && omp_target_disassociate_ptr(line, 0) == 0 && !PRESENT(line));
  omp_target_free(storage, 0);
}

static void hostAndSharedMemoryServeBothSides(void) {
  int *pinned = llvm_omp_target_alloc_host(sizeof(int), 0), *shared = llvm_omp_target_alloc_shared(sizeof(int), 0);
  int ordinary = 3, *locked = llvm_omp_target_lock_mem(&ordinary, sizeof ordinary, 0);
  *pinned = 4;
#pragma omp target is_device_ptr(pinned, shared, locked)
  *shared = *pinned + *locked;
  EXPECT(*shared == 7);
  llvm_omp_target_unlock_mem(&ordinary, 0);
  EXPECT(omp_target_is_accessible(shared, sizeof(int), 0) && !omp_target_is_accessible(shared, 2 * sizeof(int), 0));
  EXPECT(!omp_target_is_accessible(&ordinary, 1, 0) && omp_target_is_accessible(&ordinary, 1, host));
  llvm_omp_target_free_host(pinned, 0);
  llvm_omp_target_free_shared(shared, 0);
}

static void devicesKnowThemselves(void) {
  for (int device = 0; device <= host; ++device) {
    EXPECT(omp_get_device_from_uid(omp_get_uid_from_device(device)) == device);
    int number = -1, initial = -1;
#pragma omp target device(device) map(from : number, initial)
    {
      number = omp_get_device_num();
      initial = omp_is_initial_device();
    }
    EXPECT(number == device && initial == (device == host));
  }
  EXPECT(omp_get_device_from_uid("no such device") == omp_invalid_device);
}

int main(void) {
  expectOwnMemory();
  host = omp_get_initial_device();
  EXPECT(host == omp_get_num_devices() && host >= 2);
  copiesVisitEveryDevice();
  rectanglesKeepTheirShape();
  asynchronousFormsObeyTheirDependObjects();
  associatedStorageStandsForTheHostData();
  hostAndSharedMemoryServeBothSides();
  devicesKnowThemselves();
}
