// Members, attached pointers, lambdas and mappers.
// RUN: %cxx %s -o %t && %run %t
#include "expect.h"

struct Field {
  int size;
  int *values;
  int tag;
};
#pragma omp declare mapper(Field f) map(f, f.values[ : f.size])
#pragma omp declare mapper(tagOnly : Field f) map(f.tag)

struct Plain {
  int before;
  int *values;
  int after;

  void scale(int factor) {
#pragma omp target map(after, values[ : 2])
    values[1] *= factor + after++;
  }
};

struct Pair {
  Field left, right;
};

static void transfersStepAroundAnAttachedPointer() {
  int values[2] = {1, 2}, other[2] = {};
  Plain plain{3, values, 4};
#pragma omp target data map(plain) map(plain.values[ : 2])
  {
    plain = {5, other, 6};
#pragma omp target update to(plain)
#pragma omp target
    // On purpose: stale-on-device
    plain.values[0] = plain.before++ + plain.after;
#pragma omp target update from(plain)
    EXPECT(plain.values == other && plain.before == 6);
  }
  EXPECT(values[0] == 11 && other[0] == 0 && plain.values == other && !PRESENT(&plain) && !PRESENT(values));
}

static void aPointerFollowsEachNewPointee() {
  int buffers[2][2] = {{0, 1}, {0, 2}};
  Plain plain{0, nullptr, 1};
#pragma omp target data map(plain)
  for (int (&buffer)[2] : buffers) {
    plain.values = buffer;
    plain.scale(10);
  }
  EXPECT(buffers[0][1] == 11 && buffers[1][1] == 24 && plain.after == 3 && plain.values == buffers[1]);
}

static void overAlignedTypesStayAligned() {
  struct alignas(256) Wide {
    char bytes[8];
  } mapped{}, copied{};
  char small = 0;
  unsigned long addresses = 1;
#pragma omp target map(small, mapped) firstprivate(copied) map(from : addresses)
  addresses = reinterpret_cast<unsigned long>(&mapped) | reinterpret_cast<unsigned long>(&copied) | small;
  EXPECT(addresses % 256 == 0);
}

static void lambdasReachTheDeviceCopiesOfTheirCaptures() {
  int total = 1, line[2] = {2, 3}, *pointer = line;
  const auto add = [&total, pointer] { total += pointer[1]++; };
#pragma omp target data map(total, line)
  {
#pragma omp target
    add();
#pragma omp target firstprivate(add)
    add();
    // On purpose: stale-on-host
    EXPECT(total == 1 && line[1] == 3);
  }
  add();
  EXPECT(total == 13 && line[1] == 6);
}

static void mappersServeEveryDirective() {
  int values[2][2] = {{1, 2}, {3, 4}};
  Field fields[2] = {{2, values[0], 0}, {2, values[1], 0}};
  for (int count = 0; count < 2; ++count) {
#pragma omp target enter data map(to : fields[ : 2])
  }
  values[1][0] = 30;
#pragma omp target update to(fields[1])
  values[0][0] = 10;
#pragma omp target map(always, to : fields[ : 1]) map(alloc : fields[1 : 0])
  fields[0].values[1] = fields[0].values[0] + fields[1].values[0];
#pragma omp target update from(fields[ : 2])
  EXPECT(values[0][1] == 40 && fields[0].values == values[0]);
#pragma omp target exit data map(delete : fields[ : 2])
  EXPECT(!PRESENT(fields) && !PRESENT(values[0]) && !PRESENT(values[1]));

  Field &field = fields[0];
#pragma omp target map(mapper(tagOnly), tofrom : field)
  field.tag = 8;
  EXPECT(field.tag == 8 && !PRESENT(&field.tag));
}

#pragma omp declare mapper(Pair p) map(p.left, p.right)

static void mappersNest() {
  int values[4][1] = {{1}, {2}, {3}, {4}};
  Pair pairs[2] = {{{1, values[0], 0}, {1, values[1], 0}}, {{1, values[2], 0}, {0, nullptr, 0}}};
#pragma omp target map(pairs[ : 2])
  {
    pairs[0].left.values[0] += pairs[0].right.values[0] + pairs[1].left.values[0];
    pairs[1].right.tag = pairs[1].right.values == nullptr;
  }
  EXPECT(values[0][0] == 6 && pairs[1].right.tag == 1 && pairs[0].right.values == values[1]);
  EXPECT(!PRESENT(pairs) && !PRESENT(values[0]) && !PRESENT(values[2]));
}

int main() {
  expectOwnMemory();
  transfersStepAroundAnAttachedPointer();
  aPointerFollowsEachNewPointee();
  overAlignedTypesStayAligned();
  lambdasReachTheDeviceCopiesOfTheirCaptures();
  mappersServeEveryDirective();
  mappersNest();
}
