// Async work happens at its wait, in the order that the program gave it.
// RUN: %gcc -O1 -fopenmp -I%source-dir/include %s $(%ferry flags gcc) -o %t && env FERRY_CPU_MEMORY=64M %t
#include "expect.h"
#include <ferry/openacc.h>

static void aMissingWaitShows(void) {
  int a[4] = {0};
#pragma acc parallel loop copy(a) async(1)
  for (int i = 0; i < 4; ++i) a[i] += i;
#pragma acc wait(2)
  EXPECT(a[3] == 0 && !acc_is_present(a, sizeof a));
#pragma acc wait(1)
  EXPECT(a[3] == 3);

#pragma acc data copy(a)
  {
#pragma acc serial async
    a[0] = 9;
#pragma acc update self(a)
    EXPECT(a[0] == 0);
#pragma acc update self(a) wait
    EXPECT(a[0] == 9);
  }
}

static void pollingEnds(void) {
  int x = 0, polls = 0;
#pragma acc serial copy(x) async(70000)
  x = 1;
  for (; !acc_async_test(70000); ++polls) EXPECT(x == 0);
  EXPECT(x == 1 && polls == 1 && acc_async_test_all());
}

static void queuesWaitForEachOther(void) {
  int x = 1, y = 0;
#pragma acc data copy(x, y)
  {
#pragma acc serial present(x) async(1)
    x += 1;
#pragma acc serial present(x) async(2) wait(1)
    x *= 10;
#pragma acc wait(2) async(1)
#pragma acc serial present(x) async(1)
    x += 3;
    acc_wait_all_async(3);
#pragma acc serial present(y) async(2)
    y = 1; // nobody waits for this in time
    acc_wait(3);
  }
  EXPECT(x == 23 && y == 0);
  acc_wait_all();
}

__attribute__((noinline)) static void addLater(int *sum, int amount) {
  int weights[2] = {amount, 1};
#pragma acc serial present(sum[ : 1]) firstprivate(weights) async(1)
  *sum += weights[0] + amount;
}

// More of them than a queue holds back.
static void firstprivateValuesAreThoseOfTheLaunch(void) {
  int sum = 0;
#pragma acc data copy(sum)
  {
    for (int i = 1; i <= 1000; ++i) addLater(&sum, i);
#pragma acc wait
  }
  EXPECT(sum == 1000 * 1001);
}

static void aCopyInSeesTheCopyOutBeforeIt(void) {
  int x = 1, y = 0;
  for (int i = 0; i < 3; ++i) {
#pragma acc serial copy(x) async(1)
    x *= 2;
  }
#pragma acc serial copyin(x) copyout(y) async(2) wait(1)
  y = x;
#pragma acc wait(2)
  EXPECT(y == 8);
}

// GCC's code reads `last` back as soon as the launch returns.
static void scalarsOfKernelsAreNotLost(int count) {
  int a[4] = {0}, last = 0;
#pragma acc kernels async(1)
  for (int i = 0; i < count; ++i) last = a[i] = i;
  EXPECT(a[3] == 0);
#pragma acc wait(1)
  EXPECT(a[3] == 3 && last == 3);
}

static void queuedWorkDoesNotFillTheDevice(void) {
  const size_t bytes = 24 << 20;
  char *big = calloc(bytes, 1);
  for (int i = 0; i < 5; ++i) {
#pragma acc serial copy(big[ : bytes]) async(i % 2) wait
    ++big[bytes - 1];
  }
  void *more = acc_malloc(2 * bytes);
  EXPECT(more && big[bytes - 1] == 5);
  acc_free(more);
  free(big);
}

static void theDefaultQueueCanBeChosen(void) {
  int x = 0, queues[] = {acc_async_sync, 5, 6};
  acc_set_default_async(5);
  EXPECT(acc_get_default_async() == 5);
#pragma acc serial copy(x) async
  x = 1;
  EXPECT(acc_wait_any(3, queues) == 2 && x == 0);
  EXPECT(acc_wait_any_device(2, queues, 0) == 1 && x == 1 && acc_wait_any(1, queues) == -1);
  acc_set_default_async(acc_async_default);
#pragma acc serial copy(x) async
  x = 2;
  acc_wait(5);
  EXPECT(x == 1);
  acc_wait(acc_async_noval);
  EXPECT(x == 2);
}

static void countOnQueue(int *total, const int *step, int queue) {
#pragma acc data copy(total[ : 1]) copyin(step[ : 1])
  {
    for (int i = 0; i < 500; ++i) {
#pragma acc serial present(total[ : 1], step[ : 1]) async(queue)
      *total += *step;
    }
#pragma acc wait(queue)
  }
}

static void hostThreadsShareQueuesAndData(void) {
  int totals[4] = {0}, step = 1, threads = 0;
#pragma omp parallel num_threads(4) reduction(+ : threads)
  {
    countOnQueue(&totals[omp_get_thread_num()], &step, omp_get_thread_num() % 2);
    ++threads;
  }
  for (int i = 0; i < 4; ++i) EXPECT(totals[i] == 500);
  EXPECT(threads == 4);
}

int main(int count, char **arguments) {
  aMissingWaitShows();
  pollingEnds();
  queuesWaitForEachOther();
  firstprivateValuesAreThoseOfTheLaunch();
  aCopyInSeesTheCopyOutBeforeIt();
  scalarsOfKernelsAreNotLost(count + 3);
  queuedWorkDoesNotFillTheDevice();
  theDefaultQueueCanBeChosen();
  hostThreadsShareQueuesAndData();
  EXPECT(acc_get_property(0, acc_device_not_host, acc_property_free_memory) == 64 << 20);
}
