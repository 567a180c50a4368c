// What the examples share: their sizes come from the command line.
#pragma once

#include <stdio.h>
#include <stdlib.h>

// The argument at `position`, from 1 to `most`, or `usual` if there is none.
static inline int argument(int argc, char **argv, int position, const char *name, int usual, int most) {
  if (position >= argc) return usual;
  char *end;
  const long value = strtol(argv[position], &end, 10);
  if (!*end && 1 <= value && value <= most) return (int)value;
  fprintf(stderr, "%s: %s must be a number from 1 to %d, not '%s'\n", argv[0], name, most, argv[position]);
  exit(2);
}

// Filled with zeros.
static inline void *allocate(size_t count, size_t size) {
  void *memory = calloc(count, size);
  if (memory) return memory;
  perror("calloc");
  exit(2);
}
