// What the benchmark's programs share.
#pragma once

#include <algorithm>
#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <initializer_list>
#include <numeric>
#include <random>
#include <vector>

inline void require(bool holds, const char *what) {
  if (holds) return;
  std::fprintf(stderr, "wrong result: %s\n", what);
  std::exit(1);
}

inline void requireOwnMemory() {
  int probe = 0;
#pragma omp target map(to : probe)
  probe = 1;
  require(probe == 0, "no device with its own memory");
}

template <class Work> double nanosFor(Work &&work) {
  const auto start = std::chrono::steady_clock::now();
  work();
  return std::chrono::duration<double, std::nano>(std::chrono::steady_clock::now() - start).count();
}

// The fastest of five rounds, after one that is not counted.
template <class Round> double nanosPerOp(long ops, Round round) {
  round();
  double best = 1e300;
  for (int i = 0; i < 5; ++i) best = std::min(best, nanosFor(round));
  return best / ops;
}

// For work whose cost spans many powers of ten. A call of `work` is `ops` operations, and is repeated until a batch
// takes 10 ms. The result is from the fastest of five such batches, or of those that fit in three seconds.
template <class Work> double nanosPerOpAtAnySize(long ops, Work work) {
  double best = 1e300, spent = 0;
  for (long calls = 1, batches = 0; batches < 5 && spent < 3e9;) {
    const double took = nanosFor([&] {
      for (long call = 0; call < calls; ++call) work();
    });
    spent += took;
    if (took < 1e7) {
      calls *= 2;
    } else {
      best = std::min(best, took / calls);
      ++batches;
    }
  }
  return best / ops;
}

inline std::vector<int> shuffled(long count) {
  std::vector<int> order(count);
  std::iota(order.begin(), order.end(), 0);
  std::shuffle(order.begin(), order.end(), std::mt19937(1));
  return order;
}

struct SizedWorkload {
  const char *name;
  double (*run)(long size);
};

// The main function of a program that is called as `PROGRAM NAME [SIZE]`, and prints the workload's figure.
inline int runNamed(int argc, char **argv, std::initializer_list<SizedWorkload> workloads) {
  const long size = argc > 2 ? std::strtol(argv[2], nullptr, 10) : 1;
  for (const SizedWorkload &workload : workloads)
    if (argc > 1 && size > 0 && !std::strcmp(argv[1], workload.name))
      return std::printf("%s %.1f\n", workload.name, workload.run(size)) < 0;
  std::fprintf(stderr, "usage: %s NAME [SIZE], with one of these names:\n", argv[0]);
  for (const SizedWorkload &workload : workloads) std::fprintf(stderr, "  %s\n", workload.name);
  return 2;
}
