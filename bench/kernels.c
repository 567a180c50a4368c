// A library of ten kernels, for start-up.c.
#define COUNT _Pragma("omp target map(count)")++ count;

int runKernels(void) {
  int count = 0;
  COUNT
  COUNT
  COUNT
  COUNT
  COUNT
  COUNT
  COUNT
  COUNT
  COUNT
  COUNT
  return count;
}
