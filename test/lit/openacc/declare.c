// A declared global has a copy on each device, though regions and routines name it by its host address.
// RUN: %gcc-listing -DLIBRARY -shared -fPIC %s -o %t.so
// RUN: %gcc-listing %s -o %t && %run %t %t.so
// RUN: %gcc-listing -O2 %if !checked %{ -s %} %s -o %t && %run %t %t.so
#include "expect.h"
#include <dlfcn.h>
#include <openacc.h>
#include <pthread.h>

#ifdef LIBRARY
static int inLibrary = 3;
#pragma acc declare copyin(inLibrary)

int countOnDevice(void) {
  int result;
  inLibrary = -1;
#pragma acc serial copyout(result) present(inLibrary)
  result = ++inLibrary;
  return result;
}
#else

enum { large = 1 << 18 };
int scale = 2, table[4], grid[large], linked[2], *heap, *onDevice;
static const int primes[] = {2, 3, 5};
#pragma acc declare copyin(scale, primes) create(table, grid, heap) link(linked) deviceptr(onDevice)

#pragma acc routine seq
static int scaled(int index) { return scale * table[index]++; }

static void theDeviceStartsWithTheInitialValues(void) {
  int result = 0;
  scale = 50;
  table[0] = 9;
#pragma acc serial copyout(result)
  result = scaled(0) + primes[2] * scale;
  EXPECT(result == 10 && scale == 50 && table[0] == 9 && acc_is_present(table, sizeof table));
}

static void onlyUpdatesMoveAGlobal(void) {
  int result = 0, *alias = table;
  scale = 3;
  table[1] = 7;
  acc_update_device(&scale, sizeof scale);
  acc_update_device(&table[1], sizeof(int));
  scale = table[1] = -1;
#pragma acc serial copyout(result) present(alias[ : 4]) async
  {
    ++alias[1];
    result = scaled(1);
  }
  acc_update_self_async(table, sizeof table, acc_async_noval);
  EXPECT_UNLESS_CHECKED(table[1] == -1);
#pragma acc wait
  EXPECT(result == 24 && table[0] == 1 && table[1] == 9 && scale == -1);

  acc_memcpy_from_device(&result, acc_deviceptr(&scale), sizeof result);
  EXPECT(result == 3);
  acc_set_device_num(1, acc_device_not_host);
  acc_update_self(&scale, sizeof scale);
  EXPECT(scale == 2);
  acc_set_device_num(0, acc_device_not_host);
}

static void *aLargeGlobalKeepsBothCopies(void *unused) {
  for (int i = 0; i < large; ++i) grid[i] = i;
  acc_update_device(grid, sizeof grid);
  for (int round = 0; round < 3; ++round) {
#pragma acc parallel loop
    for (int i = 0; i < large; ++i) ++grid[i];
  }
  for (int i = 0; i < large; ++i) EXPECT(grid[i] == i);
  acc_update_self(grid, sizeof grid);
  for (int i = 0; i < large; ++i) EXPECT(grid[i] == i + 3);
  return unused;
}

#pragma acc routine seq
static void throughPointers(void) { heap[1] = *onDevice = 4; }

static void globalPointersLeadToDeviceData(void) {
  int *data = heap = calloc(2, sizeof(int));
  onDevice = acc_malloc(sizeof(int));
#pragma acc data copy(data[ : 2])
  {
#pragma acc serial
    throughPointers();
    // On purpose: stale-on-host
    EXPECT(heap == data && data[1] == 0);
  }
  EXPECT(data[1] == 4 && *onDevice == 4);
  acc_free(onDevice);
}

static void aLinkedGlobalNeedsAClause(void) {
  EXPECT(!acc_is_present(linked, sizeof linked));
#pragma acc serial copy(linked)
  linked[1] = 6;
  EXPECT(linked[1] == 6);
}

__attribute__((noinline)) static int declaresLocals(int value, int **address) {
  int in[2] = {value, value}, out[2], resident[2];
#pragma acc declare copyin(in) copyout(out) device_resident(resident)
  int result;
  *address = in;
  in[0] = -1;
#pragma acc serial present(in, out, resident) copyout(result)
  // On purpose: stale-on-device
  result = out[0] = resident[0] = in[0];
  return result;
}

static void declaredLocalsEndWithTheirFunction(int rounds) {
  int *address = NULL;
  for (int value = 0; value < rounds; ++value) EXPECT(declaresLocals(value, &address) == value);
  EXPECT(!acc_is_present(address, sizeof(int)));
}

static void aLoadedLibraryBringsItsGlobals(const char *path) {
  void *library = dlopen(path, RTLD_NOW);
  int (*countOnDevice)(void) = dlsym(library, "countOnDevice");
  EXPECT(countOnDevice() == 4);
  EXPECT(countOnDevice() == 5);
  dlclose(library);
}

int main(int count, char **arguments) {
  theDeviceStartsWithTheInitialValues();
  onlyUpdatesMoveAGlobal();
  aLoadedLibraryBringsItsGlobals(arguments[1]);
  aLargeGlobalKeepsBothCopies(NULL);
  pthread_t thread; // with a second thread, its bytes change places instead of its pages
  EXPECT(pthread_create(&thread, NULL, aLargeGlobalKeepsBothCopies, NULL) == 0 && pthread_join(thread, NULL) == 0);
  globalPointersLeadToDeviceData();
  aLinkedGlobalNeedsAClause();
  declaredLocalsEndWithTheirFunction(count + 2);
}
#endif
