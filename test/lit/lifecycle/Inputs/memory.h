#pragma once
#include "expect.h"

static inline long residentKiB(void) {
  long pages = 0;
  FILE *file = fopen("/proc/self/statm", "r");
  EXPECT(file && fscanf(file, "%*s %ld", &pages) == 1);
  fclose(file);
  return pages * 4;
}
