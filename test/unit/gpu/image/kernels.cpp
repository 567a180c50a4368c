// The regions of the unit tests, which find each by the name of its function.

#pragma omp begin declare target
extern "C" {
int answer = 42;
}

struct Tracked {
  Tracked() { *static_cast<volatile int *>(&value) = answer; }
  ~Tracked() { *static_cast<volatile int *>(&value) = 0; }
  int value;
};
Tracked early __attribute__((init_priority(200))), late;
#pragma omp end declare target

extern "C" void increment(int *values) {
#pragma omp target is_device_ptr(values)
  for (int index = 1; index <= values[0]; ++index) ++values[index];
}

extern "C" void sum(long total) {
#pragma omp target teams distribute parallel for reduction(+ : total)
  for (int index = 0; index < 1000; ++index) total += index;
}
