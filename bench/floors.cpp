// The same work with no offload runtime: what no runtime can go below. Built for the host alone.
#include "measure.h"

namespace {

// The compiler cannot see through a call of this, as a runtime cannot see through a kernel.
void (*volatile kernel)(void *) = [](void *) {};
void *(*volatile copy)(void *, const void *, size_t) = std::memcpy;

double call(long) {
  return nanosPerOpAtAnySize(1, [] { kernel(nullptr); });
}

// One block for both sides, because some processors are slow at the distance that malloc leaves between two.
double copyOnce(long bytes) {
  std::vector<char> both(2 * bytes);
  return nanosPerOpAtAnySize(1, [&] { copy(&both[bytes], both.data(), bytes); });
}

// Copies `pieces` there, calls a kernel, and copies them back.
double roundTrip(long pieces, long bytes) {
  std::vector<char> both(2 * pieces * bytes);
  char *host = both.data(), *device = &both[pieces * bytes];
  return nanosPerOpAtAnySize(1, [&] {
    for (long at = 0; at < pieces * bytes; at += bytes) copy(&device[at], &host[at], bytes);
    kernel(device);
    for (long at = 0; at < pieces * bytes; at += bytes) copy(&host[at], &device[at], bytes);
  });
}

double scattered(long entries) {
  std::vector<int> host(8 * entries), device(4 * entries), order = shuffled(entries);
  return nanosPerOpAtAnySize(entries, [&] {
    for (const long index : order) copy(&device[4 * index], &host[8 * index], 16);
  });
}

double column(long side) {
  std::vector<double> host(side * side), device(side * side);
  return nanosPerOpAtAnySize(1, [&] {
    for (long row = 0; row < side; ++row) host[row * side] = device[row * side];
    kernel(host.data());
  });
}

double mallocFree(long) {
  unsigned turn = 0;
  return nanosPerOpAtAnySize(1, [&] {
    void *memory = std::malloc(size_t{64} << (turn++ % 12));
    kernel(memory);
    std::free(memory);
  });
}

double taskChain(long length) {
  static int x;
  double ns = 0;
#pragma omp parallel
#pragma omp single
  ns = nanosPerOpAtAnySize(length, [=] {
    for (long i = 0; i < length; ++i) {
#pragma omp task depend(inout : x)
      ++x;
    }
#pragma omp taskwait
  });
  return ns;
}

double parallelLoop(long count) {
  std::vector<float> store(count);
  float *y = store.data();
  return nanosPerOpAtAnySize(1, [=] {
#pragma omp parallel for
    for (long i = 0; i < count; ++i) y[i] += 1;
  });
}

} // namespace

int main(int argc, char **argv) {
  return runNamed(argc, argv,
                  {{"call", call},
                   {"copy", copyOnce},
                   {"round-trip", [](long bytes) { return roundTrip(1, bytes); }},
                   {"round-trips", [](long pieces) { return roundTrip(pieces, 64); }},
                   {"scattered", scattered},
                   {"column", column},
                   {"malloc", mallocFree},
                   {"tasks", taskChain},
                   {"loop", parallelLoop}});
}
