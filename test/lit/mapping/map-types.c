// Each map type and modifier, and the ways of passing device addresses.
// RUN: %cc -fopenmp-extensions %s -o %t && %run %t
#include "expect.h"

static int onDevice(const int *host) {
  int value = -1;
  const int device = omp_get_default_device();
  EXPECT(omp_target_memcpy(&value, omp_get_mapped_ptr(host, device), sizeof value, 0, 0, omp_get_initial_device(),
                           device) == 0);
  return value;
}

static void motionHappensAtTheFirstAndLastReference(void) {
  int in = 1, out = 2, both = 3, scratch = 4;
#pragma omp target data map(to : in) map(from : out) map(tofrom : both) map(alloc : scratch)
  {
    in = both = 100;
#pragma omp target map(tofrom : in, out, both, scratch)
    {
      // On purpose: stale-on-device
      scratch = in + both;
      out = both = scratch;
      in = 0;
    }
    // On purpose: stale-on-host
    EXPECT(in == 100 && out == 2 && both == 100 && scratch == 4);
  }
  // On purpose: stale-on-host
  EXPECT(in == 100 && out == 4 && both == 4 && scratch == 4 && !PRESENT(&in) && !PRESENT(&scratch));
}

static void alwaysCopiesWhateverTheCount(void) {
  int value = 1;
#pragma omp target data map(close, to : value)
  {
    value = 2;
#pragma omp target map(always, present, tofrom : value)
    value *= 10;
    EXPECT(value == 20);
  }
}

static void releaseDropsOneReferenceAndDeleteAllButHeldOnes(void) {
  int value = 1;
  for (int count = 0; count < 3; ++count) {
#pragma omp target enter data map(to : value)
  }
#pragma omp target exit data map(release : value)
  EXPECT(PRESENT(&value));
#pragma omp target data map(ompx_hold, tofrom : value)
  {
#pragma omp target exit data map(delete : value)
    EXPECT(PRESENT(&value));
#pragma omp target map(value)
    value = 5;
  }
  EXPECT(value == 5 && !PRESENT(&value));
#pragma omp target exit data map(from : value)
  EXPECT(value == 5);
}

static void updatesMoveOnlyTheirSection(void) {
  int line[4] = {0, 1, 2, 3}, absent = 7;
#pragma omp target data map(to : line)
  {
    line[1] = line[2] = 9;
#pragma omp target update to(line[1 : 1]) from(absent)
    EXPECT(onDevice(&line[1]) == 9 && onDevice(&line[2]) == 2 && absent == 7);
#pragma omp target update from(present : line[2 : 2])
    EXPECT(line[2] == 2);
  }
}

static void pointersFindTheirSection(void) {
  int line[100] = {0}, *base = line, *inside = line + 52, *null = NULL, *elsewhere = line + 90;
  int nullStays = 0;
  unsigned long unmapped = 0;
#pragma omp target data map(base[50 : 10])
#pragma omp target map(inside[ : 0], null[ : 0]) map(from : nullStays, unmapped)
  {
    base[51] = 1;
    *inside = 2;
    nullStays = null == NULL;
    unmapped = (unsigned long)elsewhere;
  }
  EXPECT(line[51] == 1 && line[52] == 2 && nullStays && unmapped == (unsigned long)elsewhere);
}

static void privateCopiesStayOnTheDevice(void) {
  int small[3] = {1, 2, 3}, large[2000] = {[1999] = 4}, scratch[8] = {5}, scalar = 6, sum = 0;
  double real = 7;
#pragma omp target firstprivate(small, large) private(scratch) map(from : sum)
  {
    scratch[0] = small[2]++ + large[1999]++;
    sum = scratch[0] + scalar++ + (int)real++;
  }
  EXPECT(sum == 20 && small[2] == 3 && large[1999] == 4 && scratch[0] == 5 && scalar == 6 && real == 7);
}

static int *global;

static void deviceAddressesGoBothWays(void) {
  int line[8] = {0}, other[2] = {0}, *pointer = line;
  void *mapped = NULL;
#pragma omp target data map(line[2 : 4], other)
  {
    mapped = omp_get_mapped_ptr(line + 2, omp_get_default_device());
#pragma omp target data use_device_ptr(pointer) use_device_addr(other)
    {
      EXPECT(pointer + 2 == mapped);
#pragma omp target is_device_ptr(pointer) has_device_addr(other)
      pointer[3] = other[1] = 1;
    }
    // On purpose: stale-on-host
    EXPECT(PRESENT(line + 2) && PRESENT(other) && line[3] == 0);
  }
  EXPECT(line[3] == 1 && other[1] == 1);

  global = line;
#pragma omp target data map(global[ : 8]) use_device_ptr(global)
  mapped = global;
  EXPECT(mapped != line && !PRESENT(line) && !PRESENT(&global));
}

int main(void) {
  expectOwnMemory();
  motionHappensAtTheFirstAndLastReference();
  alwaysCopiesWhateverTheCount();
  releaseDropsOneReferenceAndDeleteAllButHeldOnes();
  updatesMoveOnlyTheirSection();
  pointersFindTheirSection();
  privateCopiesStayOnTheDevice();
  deviceAddressesGoBothWays();
}
