// Eight threads at a time, which come and go, do a million constructs on shared and private data.
// RUN: %cc -O1 %s -o %t && %run %t 2>&1 | FileCheck %s
#include "Inputs/memory.h"
#include <pthread.h>

void ompx_dump_mapping_tables(void);

enum { Threads = 8, Generations = 25, Rounds = 1000 }; // five constructs a round

static struct Totals {
  long rounds, *counts;
} totals;
static long counts[Threads];

static void *work(void *argument) {
  const long thread = (long)argument;
  long own[600] = {0};
  for (int round = 0; round < Rounds; ++round) {
    const int length = 1 + round % 600;
#pragma omp target enter data map(to : own[ : length])
#pragma omp target map(totals, totals.counts[ : Threads]) map(own[ : length])
    {
#pragma omp atomic
      ++totals.rounds;
      ++totals.counts[thread];
      ++own[0];
    }
#pragma omp target update from(own[0 : 1])
    EXPECT(own[0] == 2 * round + 1);
#pragma omp target exit data map(delete : own[ : length])
#pragma omp target map(own[ : 1])
    ++own[0];
  }
  return NULL;
}

int main(void) {
  expectOwnMemory();
  totals.counts = counts;
  long early = 0;
  for (int generation = 0; generation < Generations; ++generation) {
    if (generation == 5) early = residentKiB();
    pthread_t threads[Threads];
    for (long thread = 0; thread < Threads; ++thread) pthread_create(&threads[thread], NULL, work, (void *)thread);
    for (long thread = 0; thread < Threads; ++thread) pthread_join(threads[thread], NULL);
  }
  EXPECT(totals.rounds == Threads * Generations * Rounds && totals.counts == counts);
  for (int thread = 0; thread < Threads; ++thread) EXPECT(counts[thread] == Generations * Rounds);
  EXPECT_UNLESS_CHECKED(residentKiB() - early < 1024);
  // CHECK: table empty
  ompx_dump_mapping_tables();
}
