// OpenACC from GCC and OpenMP from Clang share one table, and each other's reference counts.
// RUN: %gcc -DOPENACC -c %s -o %t.o
// RUN: %cc %s %t.o -L%runtime-dir -lferry -o %t && %run %t
#include "expect.h"

void enterWithOpenAcc(int *a), exitWithOpenAcc(int *a), holdWithOpenAcc(int *a, void (*inside)(int *));

#ifdef OPENACC
void enterWithOpenAcc(int *a) {
#pragma acc enter data copyin(a[ : 4])
}

void exitWithOpenAcc(int *a) {
#pragma acc exit data copyout(a[ : 4])
}

void holdWithOpenAcc(int *a, void (*inside)(int *)) {
#pragma acc data copy(a[ : 4])
  {
    inside(a);
#pragma acc serial
    a[1] += a[0];
  }
}
#else
static void deleteWithOpenMp(int *a) {
#pragma omp target enter data map(to : a[ : 4])
#pragma omp target map(present, alloc : a[ : 4])
  a[0] = 5;
#pragma omp target exit data map(delete : a[ : 4])
  EXPECT(PRESENT(a));
}

int main(void) {
  int a[4] = {1, 1, 1, 1};
  expectOwnMemory();
  enterWithOpenAcc(a);
  EXPECT(PRESENT(a));
#pragma omp target enter data map(to : a)
#pragma omp target map(a)
  a[0] = 2;
  exitWithOpenAcc(a);
  // On purpose: stale-on-host
  EXPECT(PRESENT(a) && a[0] == 1);
#pragma omp target exit data map(from : a)
  EXPECT(!PRESENT(a) && a[0] == 2);

  holdWithOpenAcc(a, deleteWithOpenMp);
  EXPECT(!PRESENT(a) && a[0] == 5 && a[1] == 6);
}
#endif
