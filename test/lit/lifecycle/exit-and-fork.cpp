// RUN: %cxx %s -o %t
#include "expect.h"

#include <pthread.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#pragma omp begin declare target
struct Witness {
  ~Witness() { printf("destroyed on the %s\n", omp_is_initial_device() ? "host" : "device"); }
} witness;
#pragma omp end declare target

static int value = 1;

static void doubleValue() {
#pragma omp target map(always, from : value)
  value *= 2;
}

static void *offloadForEver(void *) {
  static char large[1 << 20];
  for (;;) {
#pragma omp target map(large)
    ++large[0];
  }
}

static void startBusyThread() {
  pthread_t thread;
  pthread_create(&thread, nullptr, offloadForEver, nullptr);
  usleep(2000);
}

// An exit handler that a destructor adds runs after all libraries' destructors, so also after libomp has ended.
static bool lingers;
[[gnu::destructor]] static void lingerAtExit() {
  if (lingers) on_exit([](int, void *) { usleep(20000); }, nullptr);
}

// The child's wait status. One that hangs is ended by the alarm.
static int forkAndOffload() {
  const pid_t child = fork();
  if (child == 0) {
    alarm(60);
    doubleValue();
    _exit(value == 2 ? 0 : 1);
  }
  int status = 0;
  waitpid(child, &status, 0);
  return status;
}

int main(int, char **argv) {
  // On purpose: leak
#pragma omp target enter data map(to : value)

  // RUN: %run %t handler | FileCheck %s --check-prefix=HANDLER
  // HANDLER: value 2
  // HANDLER-DAG: destroyed on the host
  // HANDLER-DAG: destroyed on the device
  if (strcmp(argv[1], "handler") == 0)
    atexit([] {
      doubleValue();
      printf("value %d\n", value);
    });

  // RUN: for round in 1 2 3 4 5; do %run %t in-flight || exit 1; done
  if (strcmp(argv[1], "in-flight") == 0) {
    startBusyThread();
    lingers = true;
    for (int task = 0; task < 20; ++task) {
#pragma omp target nowait
      usleep(100);
    }
  }

  // RUN: %run %t fork
  if (strcmp(argv[1], "fork") == 0) {
    EXPECT(forkAndOffload() == 0);
    doubleValue();
    EXPECT(value == 2);
  }

  // RUN: %run %t busy-fork 2>&1 | FileCheck %s --check-prefix=BUSY
  // BUSY: ferry: error: this child process cannot offload
  // BUSY-NEXT: another thread was in the middle of a construct
  if (strcmp(argv[1], "busy-fork") == 0) {
    startBusyThread();
    int status = 0;
    while (status == 0) status = forkAndOffload();
    EXPECT(WIFSIGNALED(status) && WTERMSIG(status) == SIGABRT);
  }
}
