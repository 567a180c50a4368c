// Shapes and sizes beyond those of overheads.cpp. Each workload checks its result, and gives nanoseconds per
// operation unless it says otherwise.
#include "measure.h"

#include <omp.h>

#include <array>
#include <fstream>
#include <thread>
#include <unistd.h>
#include <utility>

namespace {

// Entries of 16 bytes, 32 bytes apart, which are entered and left in a random order or in that of their addresses.
struct Table {
  explicit Table(long entries, bool ordered = false) : store(8 * entries), order(shuffled(entries)) {
    if (ordered) std::iota(order.begin(), order.end(), 0);
  }

  int *entry(int index) { return &store[8L * index]; }
  void enter() {
    for (const int index : order) {
      int *p = entry(index);
#pragma omp target enter data map(to : p[ : 4])
    }
  }
  void leave() {
    for (const int index : order) {
      int *p = entry(index);
#pragma omp target exit data map(from : p[ : 4])
    }
  }

  std::vector<int> store, order;
};

template <bool ordered> double tableChurn(long entries) {
  Table table(entries, ordered);
  const double ns = nanosPerOpAtAnySize(2 * entries, [&] {
    table.enter();
    table.leave();
  });
  require(!omp_target_is_present(table.entry(0), 0), "table");
  return ns;
}

double tableLaunch(long entries) {
  Table table(entries);
  table.enter();
  long launches = 0;
  const double ns = nanosPerOpAtAnySize(1, [&] {
    int *p = table.entry(table.order[launches++ * 7 % entries]);
#pragma omp target map(p[ : 4])
    ++p[0];
  });
  table.leave();
  require(std::accumulate(table.store.begin(), table.store.end(), 0L) == launches, "table-launch");
  return ns;
}

double residentBytes() {
  long total = 0, resident = 0;
  std::ifstream("/proc/self/statm") >> total >> resident;
  return static_cast<double>(resident * sysconf(_SC_PAGESIZE));
}

// Bytes of the process for each entry, without the 16 of its device copy.
double tableMemory(long entries) {
  Table table(entries);
  const double before = residentBytes();
  table.enter();
  require(omp_target_is_present(table.entry(0), 0), "table-memory");
  return (residentBytes() - before) / entries - 16;
}

struct Row {
  int length;
  double *values;
};
#pragma omp declare mapper(Row r) map(r, r.values[ : r.length])

// For each row.
double mapperRows(long count) {
  std::vector<double> store(8 * count);
  std::vector<Row> rows(count);
  for (long i = 0; i < count; ++i) rows[i] = {8, &store[8 * i]};
  Row *r = rows.data();
  long launches = 0;
  const double ns = nanosPerOpAtAnySize(count, [&] {
    ++launches;
#pragma omp target map(r[ : count])
    for (long i = 0; i < count; ++i) r[i].values[0] += 1;
  });
  require(store[8 * (count - 1)] == launches, "mapper-rows");
  return ns;
}

struct Patch {
  Row *rows;
};
struct Level {
  Patch *patches;
};
struct Mesh {
  Level *levels;
};
#pragma omp declare mapper(Patch p) map(p, p.rows[ : 4])
#pragma omp declare mapper(Level l) map(l, l.patches[ : 4])
#pragma omp declare mapper(Mesh m) map(m, m.levels[ : 4])

// Four mappers deep, with 64 rows at the bottom. For each row.
double deepStruct(long) {
  static double values[64][8];
  static Row rows[64];
  static Patch patches[16];
  static Level levels[4];
  for (int i = 0; i < 64; ++i) {
    rows[i] = {8, values[i]};
    patches[i / 4] = {rows + i - i % 4};
    levels[i / 16] = {patches + (i - i % 16) / 4};
  }
  Mesh mesh{levels};
  long launches = 0;
  const double ns = nanosPerOpAtAnySize(64, [&] {
    ++launches;
#pragma omp target map(mesh)
    mesh.levels[3].patches[3].rows[3].values[7] += 1;
  });
  require(values[63][7] == launches, "deep-struct");
  return ns;
}

// One struct with 32 pointers, each named with its 64 bytes.
double wideStruct(long) {
#define EIGHT(each, x) each(x##0), each(x##1), each(x##2), each(x##3), each(x##4), each(x##5), each(x##6), each(x##7)
#define FIELDS(each) EIGHT(each, a), EIGHT(each, b), EIGHT(each, c), EIGHT(each, d)
#define POINTER(field) *field // NOLINT(bugprone-macro-parentheses): a declarator
#define NEXT_ARRAY(field) (next += 8)
#define SECTION(field) wide.field[:8]
  static double store[33 * 8];
  double *next = store;
  struct {
    double FIELDS(POINTER);
  } wide{FIELDS(NEXT_ARRAY)};
  long launches = 0;
  const double ns = nanosPerOpAtAnySize(1, [&] {
    ++launches;
#pragma omp target map(to : wide) map(FIELDS(SECTION))
    wide.d7[7] += 1 + wide.a0[0];
  });
  require(wide.d7[7] == launches, "wide-struct");
  return ns;
}

template <int amount> void add(long *sum) {
#pragma omp target map(sum[ : 1])
  *sum += amount;
}

double manyKernels(long) {
  constexpr int count = 256;
  const auto kernels = []<int... amounts>(std::integer_sequence<int, amounts...>) {
    return std::array{add<amounts>...};
  }(std::make_integer_sequence<int, count>());
  long sum = 0, turns = 0;
  double ns;
#pragma omp target data map(sum)
  ns = nanosPerOpAtAnySize(count, [&] {
    ++turns;
    for (const auto kernel : kernels) kernel(&sum);
  });
  require(sum == turns * count * (count - 1) / 2, "many-kernels");
  return ns;
}

template <int bytes> double firstprivateArray(long) {
  char array[bytes] = {};
  array[bytes - 1] = 1;
  long sum = 0, launches = 0;
  double ns;
#pragma omp target data map(sum)
  ns = nanosPerOpAtAnySize(1, [&] {
    ++launches;
#pragma omp target firstprivate(array) map(sum)
    sum += array[bytes - 1]++;
  });
  require(sum == launches, "firstprivate");
  return ns;
}

// Scratch space of another size in each launch, up to `most` bytes, of which the kernel touches the two ends.
double temporaries(long most) {
  std::vector<char> store(most + 1);
  char *p = store.data();
  std::minstd_rand random;
  long sum = 0, launches = 0;
  const double ns = nanosPerOpAtAnySize(1, [&] {
    ++launches;
    const long bytes = 2 + static_cast<long>(random() % most);
#pragma omp target map(alloc : p[ : bytes]) map(sum)
    {
      p[0] = 3;
      p[bytes - 1] = 2;
      sum += p[0] - p[bytes - 1];
    }
  });
  require(sum == launches && p[0] == 0, "temporaries");
  return ns;
}

// Each thread maps its own counter, and an array that all of them share and that is present. For each launch.
double threads(long count) {
  constexpr int launches = 20000;
  static int shared[64] = {1};
  const auto work = [] {
    int own[16] = {};
    for (int i = 0; i < launches; ++i) {
#pragma omp target map(own) map(to : shared)
      own[0] += shared[0];
    }
    require(own[0] == launches, "threads");
  };
  double ns;
#pragma omp target data map(to : shared)
  ns = nanosPerOpAtAnySize(count * launches, [&] {
    std::vector<std::jthread> running(count);
    for (std::jthread &thread : running) thread = std::jthread(work);
  });
  return ns;
}

// To the device and back.
double memcpyRoutine(long bytes) {
  std::vector<char> from(bytes, 1), to(bytes);
  void *storage = omp_target_alloc(bytes, 0);
  const int host = omp_get_initial_device();
  const double ns = nanosPerOpAtAnySize(1, [&] {
    omp_target_memcpy(storage, from.data(), bytes, 0, 0, 0, host);
    omp_target_memcpy(to.data(), storage, bytes, 0, 0, host, 0);
  });
  omp_target_free(storage, 0);
  require(to == from, "memcpy");
  return ns;
}

// One column of a square of doubles, from the device.
double memcpyRect(long side) {
  const size_t n = side, whole[] = {n, n}, column[] = {n, 1}, offset[] = {0, n / 2};
  std::vector<double> grid(n * n, 1);
  void *storage = omp_target_alloc(n * n * sizeof(double), 0);
  const int host = omp_get_initial_device();
  omp_target_memcpy(storage, grid.data(), n * n * sizeof(double), 0, 0, 0, host);
  std::ranges::fill(grid, 0);
  const double ns = nanosPerOpAtAnySize(1, [&] {
    omp_target_memcpy_rect(grid.data(), storage, sizeof(double), 2, column, offset, offset, whole, whole, host, 0);
  });
  omp_target_free(storage, 0);
  require(std::accumulate(grid.begin(), grid.end(), 0.0) == side, "memcpy-rect");
  return ns;
}

// Associate, ask twice, disassociate.
double associate(long) {
  char host[64] = {};
  void *storage = omp_target_alloc(sizeof host, 0);
  const double ns = nanosPerOpAtAnySize(4, [&] {
    omp_target_associate_ptr(host, storage, sizeof host, 0, 0);
    require(omp_target_is_present(host, 0) && omp_get_mapped_ptr(host, 0) == storage, "associate");
    omp_target_disassociate_ptr(host, 0);
  });
  omp_target_free(storage, 0);
  return ns;
}

} // namespace

int main(int argc, char **argv) {
  requireOwnMemory();
  return runNamed(argc, argv,
                  {{"table", tableChurn<false>},
                   {"table-ordered", tableChurn<true>},
                   {"table-launch", tableLaunch},
                   {"table-memory", tableMemory},
                   {"mapper-rows", mapperRows},
                   {"deep-struct", deepStruct},
                   {"wide-struct", wideStruct},
                   {"many-kernels", manyKernels},
                   {"firstprivate-256B", firstprivateArray<256>},
                   {"firstprivate-64KiB", firstprivateArray<65536>},
                   {"temporaries", temporaries},
                   {"threads", threads},
                   {"memcpy", memcpyRoutine},
                   {"memcpy-rect", memcpyRect},
                   {"associate", associate}});
}
