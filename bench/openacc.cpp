// The OpenACC twins of the workloads in overheads.cpp, for GCC.
#include "measure.h"

#include <thread>

// Only GCC has <openacc.h>, and clang-tidy reads this file too.
extern "C" {
int acc_is_present(void *data, size_t bytes) noexcept;
void *acc_malloc(size_t bytes) noexcept;
void acc_free(void *memory) noexcept;
}

namespace {

double launchEmpty(long) {
  return nanosPerOp(20000, [] {
    for (int i = 0; i < 20000; ++i) {
#pragma acc parallel
      {
      }
    }
  });
}

double launchPresent(long) {
  std::vector<int> store(8 * 64);
  int *a = store.data(), *b = a + 64, *c = b + 64, *d = c + 64, *e = d + 64, *f = e + 64, *g = f + 64, *h = g + 64;
  double nanos = 0;
#pragma acc data copy(a[ : 64], b[ : 64], c[ : 64], d[ : 64], e[ : 64], f[ : 64], g[ : 64], h[ : 64])
  nanos = nanosPerOp(5000, [store = a] {
    int *a = store, *b = a + 64, *c = b + 64, *d = c + 64, *e = d + 64, *f = e + 64, *g = f + 64, *h = g + 64;
    for (int i = 0; i < 5000; ++i) {
#pragma acc parallel copy(a[ : 64], b[ : 64], c[ : 64], d[ : 64], e[ : 64], f[ : 64], g[ : 64], h[ : 64])
      a[0] += 1 + b[0] + c[0] + d[0] + e[0] + f[0] + g[0] + h[0];
    }
  });
  require(a[0] == 6 * 5000, "launch-present");
  return nanos;
}

void copyLoop(int rounds) {
  int a[16] = {}, b[16] = {}, c[16] = {}, d[16] = {}, e[16] = {}, f[16] = {}, g[16] = {}, h[16] = {};
  for (int i = 0; i < rounds; ++i) {
#pragma acc parallel copy(a, b, c, d, e, f, g, h)
    a[0] += 1 + b[0] + c[0] + d[0] + e[0] + f[0] + g[0] + h[0];
  }
  require(a[0] == rounds, "launch-copy");
}

double launchCopy(long) {
  return nanosPerOp(3000, [] { copyLoop(3000); });
}

double twoThreads(long) {
  return nanosPerOp(2 * 5000, [] {
    std::thread other(copyLoop, 5000);
    copyLoop(5000);
    other.join();
  });
}

double largeTable(long) {
  constexpr int count = 100000;
  std::vector<int> store(count * 8);
  const std::vector<int> order = shuffled(count);
  int *base = store.data();
  return nanosPerOp(2 * count, [&] {
    for (const int i : order) {
      [[maybe_unused]] int *p = base + 8 * i;
#pragma acc enter data copyin(p[ : 4])
    }
    require(acc_is_present(base, sizeof(int)), "large-table");
    for (const int i : order) {
      [[maybe_unused]] int *p = base + 8 * i;
#pragma acc exit data copyout(p[ : 4])
    }
    require(!acc_is_present(base, sizeof(int)), "large-table");
  });
}

double updateSmall(long) {
  double x[8] = {};
  double nanos = 0;
#pragma acc data create(x)
  nanos = nanosPerOp(2 * 20000, [p = &x[0]] {
    double *x = p;
    for (int i = 0; i < 20000; ++i) {
      x[0] = i;
#pragma acc update device(x[ : 8])
      x[0] = -1;
#pragma acc update self(x[ : 8])
    }
  });
  require(x[0] == 19999, "update-small");
  return nanos;
}

double copyBuffer(long bytes) {
  std::vector<char> store(bytes);
  const double nanos = nanosPerOp(100, [&] {
    char *p = store.data();
    const size_t size = store.size();
    for (int i = 0; i < 100; ++i) {
#pragma acc parallel copy(p[ : size])
      p[size - 1] += 1;
    }
  });
  require(store.back() == static_cast<char>(6 * 100), "copy-buffer");
  return nanos;
}

double allocFree(long) {
  return nanosPerOp(20000, [] {
    for (int i = 0; i < 20000; ++i) {
      void *p = acc_malloc(size_t{64} << (i % 12));
      require(p, "alloc-free");
      acc_free(p);
    }
  });
}

double asyncChain(long) {
  static int x;
  const double nanos = nanosPerOp(2000, [] {
    for (int i = 0; i < 2000; ++i) {
#pragma acc parallel copy(x) async
      ++x;
    }
#pragma acc wait
  });
  require(x == 6 * 2000, "async-chain");
  return nanos;
}

double parallelLoop(long) {
  constexpr int count = 4096;
  std::vector<float> store(count);
  [[maybe_unused]] float *data = store.data();
  double nanos = 0;
#pragma acc data copy(data[ : count])
  nanos = nanosPerOp(500, [&] {
    float *y = store.data();
    for (int round = 0; round < 500; ++round) {
#pragma acc parallel loop present(y[ : count])
      for (int i = 0; i < count; ++i) y[i] += 1;
    }
  });
  require(store.back() == 6 * 500, "parallel-loop");
  return nanos;
}

} // namespace

int main(int argc, char **argv) {
  int probe = 0;
#pragma acc parallel copyin(probe)
  probe = 1;
  require(probe == 0, "no device with its own memory");
  return runNamed(argc, argv,
                  {{"launch-empty", launchEmpty},
                   {"launch-present", launchPresent},
                   {"launch-copy", launchCopy},
                   {"two-threads", twoThreads},
                   {"large-table", largeTable},
                   {"update-small", updateSmall},
                   {"copy", copyBuffer},
                   {"alloc-free", allocFree},
                   {"async-chain", asyncChain},
                   {"parallel-loop", parallelLoop}});
}
