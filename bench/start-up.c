// start-up [LIBRARIES]
// Runs one region. Then loads that many copies of kernels.c, each with an image of its own, and runs their kernels.
#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>

int main(int argc, char **argv) {
  int ran = 0;
#pragma omp target map(ran)
  ran = 1;

  for (int left = argc > 1 ? atoi(argv[1]) : 0; left > 0; --left) {
    char path[4096];
    snprintf(path, sizeof path, "%s.libraries/%d.so", argv[0], left);
    void *library = dlopen(path, RTLD_NOW);
    int (*runKernels)(void) = library ? (int (*)(void))dlsym(library, "runKernels") : NULL;
    if (!runKernels || runKernels() != 10) return 1;
  }
  return !ran;
}
