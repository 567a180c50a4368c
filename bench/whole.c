// whole time|memory PROGRAM [ARGUMENTS...]
// Measures a program from start to exit: the least nanoseconds, or peak resident bytes, of the runs that fit in a
// second. It is small because a child's peak is never reported as less than that of its parent.
#include <fcntl.h>
#include <spawn.h>
#include <stdio.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <time.h>

extern char **environ;

static double now(void) {
  struct timespec time;
  clock_gettime(CLOCK_MONOTONIC, &time);
  return time.tv_sec * 1e9 + time.tv_nsec;
}

int main(int argc, char **argv) {
  if (argc < 3 || (strcmp(argv[1], "time") != 0 && strcmp(argv[1], "memory") != 0)) {
    fprintf(stderr, "usage: %s time|memory PROGRAM [ARGUMENTS...]\n", argv[0]);
    return 2;
  }
  posix_spawn_file_actions_t quiet;
  posix_spawn_file_actions_init(&quiet);
  posix_spawn_file_actions_addopen(&quiet, 1, "/dev/null", O_WRONLY, 0);

  double least = 1e300;
  for (const double first = now(); now() - first < 1e9;) {
    const double start = now();
    pid_t child;
    int status;
    struct rusage usage;
    if (posix_spawn(&child, argv[2], &quiet, NULL, argv + 2, environ) || wait4(child, &status, 0, &usage) < 0 ||
        status != 0) {
      fprintf(stderr, "%s failed\n", argv[2]);
      return 1;
    }
    const double figure = strcmp(argv[1], "time") == 0 ? now() - start : usage.ru_maxrss * 1024.0;
    if (figure < least) least = figure;
  }
  printf("%s %.0f\n", argv[1], least);
}
