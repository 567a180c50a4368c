// A library comes and goes a thousand times, also while another thread offloads.
// RUN: %cxx -fPIC -shared %S/Inputs/library.cpp -o "%t lib.so"
// RUN: %cc %s -o %t && %run %t "%t lib.so" 2>&1 | FileCheck %s
#include "Inputs/memory.h"
#include <dlfcn.h>
#include <pthread.h>

void ompx_dump_mapping_tables(void);

static _Atomic int finished;

static void *keepOffloading(void *unused) {
  int count = 0, rounds = 0;
  for (; !finished; ++rounds) {
#pragma omp target map(count) device(rounds % 2)
    ++count;
  }
  EXPECT(count == rounds);
  return unused;
}

static void useOnce(const char *path, int *value) {
  void *library = dlopen(path, RTLD_NOW);
  EXPECT(library);
  int (*addTo)(int *) = (int (*)(int *))dlsym(library, "addTo");
  EXPECT(addTo(value) == 1 && addTo(value) == 2);
  EXPECT(dlclose(library) == 0 && !dlopen(path, RTLD_NOW | RTLD_NOLOAD));
}

int main(int argc, char **argv) {
  EXPECT(argc == 2);
  int value = 0;
  long early = 0;
  for (int round = 0; round < 1000; ++round) {
    if (round == 100) early = residentKiB();
    useOnce(argv[1], &value);
  }
  EXPECT_UNLESS_CHECKED(residentKiB() - early < 512);

  pthread_t other;
  pthread_create(&other, NULL, keepOffloading, NULL);
  for (int round = 0; round < 100; ++round) useOnce(argv[1], &value);
  finished = 1;
  pthread_join(other, NULL);

  // An entry keeps its name after the library that made it has gone.
  // CHECK: 2200 0 value[:1] at
  ompx_dump_mapping_tables();
#pragma omp target exit data map(always, from : value) map(delete : value)
  EXPECT(value == 2200);
  // CHECK-COUNT-2: table empty
  ompx_dump_mapping_tables();
}
