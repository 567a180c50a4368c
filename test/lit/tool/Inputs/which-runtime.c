// Runs a region on a device with its own memory, and prints the file of the runtime that did it.
#define _GNU_SOURCE
#include <dlfcn.h>
#include <omp.h>
#include <stdio.h>
#include <stdlib.h>

int main(void) {
  int kept = 0, returned = 0;
#pragma omp target map(to : kept) map(from : returned)
  kept = returned = 1;
  Dl_info runtime;
  if (kept || !returned || !dladdr(dlsym(RTLD_DEFAULT, "__tgt_target_kernel"), &runtime)) return 1;
  char path[4096];
  return !realpath(runtime.dli_fname, path) || puts(path) < 0;
}
