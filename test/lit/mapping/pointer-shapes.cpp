// Arrays of pointers, references, bases, and pointers that are mapped beside their pointees.
// RUN: %cxx %s -o %t && %run %t
#include "expect.h"

static void anArrayOfPointersIsAttachedRowByRow() {
  int storage[3][2] = {{1, 2}, {3, 4}, {5, 6}};
  int *table[3] = {storage[2], storage[0], storage[1]}, **rows = table;
#pragma omp target enter data map(to : rows[ : 3])
  for (int row = 0; row < 3; ++row) {
#pragma omp target enter data map(to : rows[row][ : 2])
  }
#pragma omp target
  for (int row = 0; row < 3; ++row) rows[row][0] += rows[row][1];
  for (int row = 0; row < 3; ++row) {
#pragma omp target exit data map(from : rows[row][ : 2])
  }
#pragma omp target exit data map(from : rows[ : 3])
  EXPECT(storage[0][0] == 3 && storage[2][0] == 11 && table[0] == storage[2] && !PRESENT(table) && !PRESENT(storage));
}

static void aPointerMappedWithItsPointeeKeepsItsHostValue() {
  int line[8] = {}, *pointer = line;
#pragma omp target map(pointer, pointer[2 : 4])
  pointer[3] = 7;
  EXPECT(line[3] == 7 && pointer == line && !PRESENT(&pointer) && !PRESENT(line + 2));
}

struct Base {
  int size = 2;
  int *data = new int[2]{1, 2};
};

// The usual way to keep a container on the device. Before Clang 22, each map of `data` counts on the object too.
struct Vector : Base {
  double scale = 3;
  Vector() {
#pragma omp target enter data map(to : this[ : 1])
#pragma omp target enter data map(to : data[ : size])
  }
  Vector(const Vector &) = delete;
  ~Vector() {
#pragma omp target exit data map(release : data[ : size])
#pragma omp target exit data map(release : this[ : 1])
    delete[] data;
  }
  void grow() {
#pragma omp target exit data map(from : data[ : size])
    int *larger = new int[3]{data[0], data[1], 9};
    delete[] data;
    data = larger;
    size = 3;
#pragma omp target update to(size)
#pragma omp target enter data map(to : data[ : size])
  }
  int scaledSum() {
    int sum = 0;
#pragma omp target map(sum)
    for (int index = 0; index < size; ++index) sum += data[index] *= static_cast<int>(scale);
    return sum;
  }
};

static void aContainerCanGrowOnTheDevice() {
  const void *address = nullptr;
  {
    Vector vector;
    address = &vector;
    EXPECT(vector.scaledSum() == 9);
    vector.grow();
    EXPECT(vector.scaledSum() == 54);
  }
  EXPECT(!PRESENT(address));
}

static void referencesMapWhatTheyName(int &scalar, int *&pointer, int (&array)[4]) {
#pragma omp target map(scalar, pointer[1 : 1], array[2 : 2])
  scalar = pointer[1] = array[3] = 5;
}

static void aPointerMemberGivesItsDeviceAddress() {
  struct Holder {
    int *data;
    void *onDevice() {
      void *address = nullptr;
#pragma omp target data map(data[ : 1]) use_device_ptr(data)
      address = data;
      return address;
    }
  };
  int value = 0;
  Holder holder{&value};
  EXPECT(holder.onDevice() != &value && !PRESENT(&value) && !PRESENT(&holder));
}

static void twoMembersBehindOnePointerShareAnEntry() {
  struct Inner {
    int first, between[5], last;
  } inner{1, {}, 2};
  struct {
    Inner *inner;
  } outer{&inner};
#pragma omp target map(outer.inner, outer.inner->first, outer.inner->last)
  outer.inner->last += outer.inner->first++;
  EXPECT(inner.first == 2 && inner.last == 3 && outer.inner == &inner && !PRESENT(&inner) && !PRESENT(&outer));
}

int main() {
  expectOwnMemory();
  anArrayOfPointersIsAttachedRowByRow();
  aPointerMappedWithItsPointeeKeepsItsHostValue();
  aContainerCanGrowOnTheDevice();
  int scalar = 0, line[2] = {}, *pointer = line, array[4] = {};
  referencesMapWhatTheyName(scalar, pointer, array);
  EXPECT(scalar == 5 && line[1] == 5 && array[3] == 5 && pointer == line);
  aPointerMemberGivesItsDeviceAddress();
  twoMembersBehindOnePointerShareAnEntry();
}
