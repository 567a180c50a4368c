// A library that offloads while it is loaded, used and unloaded. FUNCTION names what it exports.
#include "expect.h"

#ifndef FUNCTION
#define FUNCTION addTo
#endif

namespace {

#pragma omp begin declare target
int calls = 0;
#pragma omp end declare target

struct Resident {
  int step = 1;
  Resident() {
#pragma omp target enter data map(to : step)
  }
  ~Resident() {
#pragma omp target exit data map(release : step)
  }
} resident;

} // namespace

// Leaves one more reference on `value`. Returns how often this copy of the library has been called.
extern "C" int FUNCTION(int *value) {
  int count = 0;
  const int *step = &resident.step;
#pragma omp target enter data map(to : value[ : 1])
#pragma omp target map(from : count)
  {
    *value += *step;
    count = ++calls;
  }
  return count;
}
