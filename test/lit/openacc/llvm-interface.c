// LLVM's __tgt_acc_* on the CPU device. This file is also the device's image.
// RUN: %gcc -DIMAGE -shared -fPIC %s -o %t.image
// RUN: %gcc %s $(%ferry flags gcc) -o %t
// RUN: %t %t.image 2>&1 | FileCheck %s --implicit-check-not=ferry:
// RUN: not --crash %t %t.image absent 2>&1 | FileCheck %s --check-prefix=ABSENT
// RUN: env LIBOMPTARGET_INFO=1 not --crash %t %t.image absent 2>&1 | FileCheck %s --check-prefix=TRACE
#include "Inputs/tgt_acc.h"
#include "expect.h"
#include <openacc.h>

typedef struct {
  int cells;
  Array values;
  int *weights;
} Mesh;

#ifdef IMAGE
static int *at(const Array *array, int index) {
  return (int *)((char *)array->data + (index - array->lower) * array->strideBytes);
}

int counter = 40;
void count(int *out) { *out = ++counter; }
void add(int *to, int index, int amount) { to[index] += amount; }
void addToArray(Array *array, int index, int amount) { *at(array, index) += amount; }
void weigh(Mesh *mesh) { mesh->cells = *at(&mesh->values, 2) * mesh->weights[1]; }
void addToMemRef(int *allocated, int *aligned, int64_t offset, int64_t size, int64_t stride) {
  aligned[offset + (size - 1) * stride] += aligned - allocated;
}
void sumPrivate(int *out, int *instances, int count) {
  for (int i = *out = 0; i < count; ++i) *out += instances[i]++;
}
void sumPrivateArray(int *out, Array *array) { sumPrivate(out, array->data, array->extent); }
void aim(Array *pointer, int **scalarPointer, int *rows) {
  *scalarPointer = pointer->data = rows + 1;
  ++**scalarPointer;
}
void freePrivate(int *storage, int *out) {
  acc_free(storage);
  *out = *storage;
}
#else
static const char count[] = "count", add[] = "add", addToArray[] = "addToArray", weigh[] = "weigh",
                  addToMemRef[] = "addToMemRef", sumPrivate[] = "sumPrivate", sumPrivateArray[] = "sumPrivateArray",
                  aim[] = "aim", freePrivate[] = "freePrivate";
static int counter;
static Entry entries[] = {KERNEL_ENTRY(count),           KERNEL_ENTRY(add),
                          KERNEL_ENTRY(addToArray),      KERNEL_ENTRY(weigh),
                          KERNEL_ENTRY(addToMemRef),     KERNEL_ENTRY(sumPrivate),
                          KERNEL_ENTRY(sumPrivateArray), KERNEL_ENTRY(aim),
                          KERNEL_ENTRY(freePrivate),     {0, 1, 1, 0, &counter, "counter", sizeof counter}};

#define WHOLE(type, variable) {type, &(variable), sizeof(variable)}
#define VALUE(number) {LITERAL, &(int){number}, sizeof(int)}
#define ARRAY(type, array)                                                                                             \
  {                                                                                                                    \
    type, &(array), 0, &(WithArray) { FORTRAN, &(array) }                                                              \
  }
#define LIST(...) ((int64_t[]){__VA_ARGS__})

static int *onDevice(void *host) { return __tgt_acc_get_deviceptr(&here, NULL, 0, host); }
static size_t freeBytes(void) { return acc_get_property(0, acc_device_not_host, acc_property_free_memory); }
static Array arrayOf(int *data, int64_t lower, int64_t extent, int64_t step, int attribute) {
  return (Array){data, sizeof(int), 20240719, 1, 9, attribute, 0, lower, extent, step * (int64_t)sizeof(int)};
}

static void referencesAreCountedApart(void) {
  int a[2] = {1, 2}, zeros[2] = {7, 7}, absent = 0;
  DATA(enter, WHOLE(TO, a));
  DATA(begin, WHOLE(TO | FROM, a), WHOLE(ZERO | FROM, zeros), WHOLE(NO_CREATE, absent));
  KERNEL(add, WHOLE(MUST_BE_PRESENT, a), VALUE(1), VALUE(5));
  KERNEL(add, WHOLE(ZERO, zeros), VALUE(0), VALUE(1));
  KERNEL(add, WHOLE(NO_CREATE, absent), VALUE(0), VALUE(3));
  DATA(exit, WHOLE(FROM | FINALIZE, a));
  DATA(update, WHOLE(FROM | IF_PRESENT, absent));
  EXPECT(a[1] == 2 && onDevice(a) && absent == 3 && !onDevice(&absent));
  DATA(end, WHOLE(TO | FROM, a), WHOLE(ZERO | FROM, zeros), WHOLE(NO_CREATE, absent));
  EXPECT(a[1] == 7 && !onDevice(a) && zeros[0] == 1 && zeros[1] == 0);
}

static void imageVariablesArePresent(void) {
  int out = 0;
  callDeclare(CLAUSES(WHOLE(0, counter)));
  KERNEL(count, WHOLE(FROM, out));
  EXPECT(out == 41 && counter == 0);
  DATA(update, WHOLE(FROM, counter));
  EXPECT(counter == 41);
}

static void boundsMoveOnlyTheirElements(void) {
  int grid[3][4] = {{0}};
  WithBounds inner = {BOUNDS, 2, sizeof(int), LIST(1, 1), LIST(2, 2), LIST(4, 3), LIST(4, 16), LIST(1, 1)};
  DATA(begin, {TO, grid, 0, &inner});
  EXPECT(onDevice(&grid[1][1]) && onDevice(&grid[2][2]) && !onDevice(&grid[1][0]) && !onDevice(&grid[2][3]));
  KERNEL(add, {MUST_BE_PRESENT, grid, 0, &inner}, VALUE(2 * 4 + 1), VALUE(5));
  grid[1][3] = grid[2][0] = -1;
  DATA(update, {FROM, grid, 0, &inner});
  EXPECT(grid[2][1] == 5);
  WithBounds assumedSize = {BOUNDS, 1, sizeof(int), LIST(0), LIST(-2), LIST(-1), LIST(4), LIST(1)};
  KERNEL(add, {TO, &grid[1][1], 0, &assumedSize}, VALUE(1), VALUE(6));
  DATA(end, {FROM, grid, 0, &inner});
  EXPECT(grid[1][2] == 6 && grid[1][3] == -1 && grid[2][0] == -1);
}

static void descriptorsLeadToDeviceData(void) {
  int data[5] = {0, 1, 2, 3, 4};
  Array backwards = arrayOf(data + 4, 1, 3, -2, POINTER), whole = arrayOf(data, -2, 5, 1, ALLOCATABLE);
  KERNEL(addToArray, ARRAY(TO | FROM, backwards), VALUE(3), VALUE(10));
  EXPECT(data[0] == 10 && backwards.data == data + 4);

  WithArrayAndBounds part = {FORTRAN | BOUNDS, &whole, 1, sizeof(int), LIST(2), LIST(3), LIST(5), LIST(4), LIST(-2)};
  DATA(enter, {0, &whole, 0, &part});
  DATA(update, {TO, &whole, 0, &part});
  KERNEL(addToArray, {MUST_BE_PRESENT, &whole, 0, &part}, VALUE(1), VALUE(10));
  EXPECT(data[3] == 3 && !onDevice(data + 1));
  DATA(exit, {FROM, &whole, 0, &part});
  EXPECT(data[3] == 13 && whole.data == data && !onDevice(&whole) && !onDevice(data + 2));

  Array unallocated = arrayOf(NULL, 1, 0, 1, ALLOCATABLE);
  DATA(enter, ARRAY(TO, unallocated), {TO, NULL, 4});
  DATA(exit, ARRAY(FROM, unallocated), {FROM, NULL, 4});

  struct {
    int *allocated, *aligned;
    int64_t offset, size, stride;
  } memRef = {data, data + 2, 1, 2, 1};
  KERNEL(addToMemRef, {TO | FROM, &memRef, 0, &(WithMemRef){MEMREF, 1, sizeof(int), &memRef}});
  EXPECT(data[4] == 6);
}

static void membersAreAttached(void) {
  int values[2] = {2, 3}, weights[2] = {4, 5};
  Mesh mesh = {0, arrayOf(NULL, 0, 0, 1, ALLOCATABLE), weights};
  DATA(enter, WHOLE(TO, mesh));
  mesh.values = arrayOf(values, 1, 2, 1, ALLOCATABLE);
  const Clause member = {TO | PTR_AND_OBJ, &mesh.values, 0, &(WithArray){FORTRAN, &mesh.values}, &mesh.values};
  const Clause pointee = {TO | PTR_AND_OBJ, weights + 1, sizeof(int), NULL, &mesh.weights};
  DATA(enter, member, pointee);
  values[1] = weights[1] = 0;
  KERNEL(weigh, WHOLE(MUST_BE_PRESENT, mesh));
  DATA(exit, member);
  DATA(exit, pointee);
  DATA(exit, WHOLE(FROM, mesh));
  EXPECT(mesh.cells == 15 && mesh.values.data == values && mesh.weights == weights && !onDevice(&mesh));
}

static void eachInstanceHasPrivateStorage(void) {
  int one = 1, sum = 0, data[3] = {1, 2, 3};
  KERNEL(sumPrivate, WHOLE(FROM, sum), WHOLE(PRIVATE | TO | GANG, one), VALUE(6));
  EXPECT(sum == 6 && one == 1);
  KERNEL(sumPrivate, WHOLE(FROM, sum), WHOLE(PRIVATE | TO | GANG | WORKER | VECTOR, one), VALUE(48));
  EXPECT(sum == 48);
  KERNEL(sumPrivate, WHOLE(FROM, sum), {PRIVATE | ZERO | WORKER | VECTOR, NULL, sizeof(int)}, VALUE(8));
  EXPECT(sum == 0);
  Array array = arrayOf(data, 1, 3, 1, ALLOCATABLE);
  KERNEL(sumPrivateArray, WHOLE(FROM, sum), ARRAY(PRIVATE | TO, array));
  EXPECT(sum == 6 && data[0] == 1);
}

static void aPrivatePointerFreesOnlyItself(void) {
  int rows[4] = {0}, *scalarPointer = NULL;
  Array pointer = arrayOf(NULL, 1, 0, 1, POINTER);
  DATA(begin, WHOLE(TO, rows));
  const size_t before = freeBytes();
  for (int round = 0; round < 3; ++round)
    KERNEL(aim, ARRAY(PRIVATE, pointer), WHOLE(PRIVATE | GANG, scalarPointer), WHOLE(MUST_BE_PRESENT, rows));
  EXPECT(freeBytes() == before && onDevice(rows) && !pointer.data && !scalarPointer);
  DATA(end, WHOLE(FROM, rows));
  EXPECT(rows[1] == 3);
}

static void freeingPrivateStorageIsRefused(void) {
  int value = 9, out = 0;
  // CHECK: ferry: error: acc_free cannot free
  KERNEL(freePrivate, WHOLE(PRIVATE | TO, value), WHOLE(FROM, out));
  EXPECT(out == 9);
}

static void deviceptrLeavesTheTableAlone(int withEnd) {
  int host[1] = {0};
  DATA(enter, WHOLE(TO, host));
  int *device = onDevice(host);
  Array array = arrayOf(device, 1, 1, 1, 0);
  const size_t before = freeBytes();
  for (int call = 0; call < 100000; ++call) {
    callDeclare(CLAUSES(WHOLE(DEVPTR, device), ARRAY(DEVPTR, array)));
    KERNEL(add, WHOLE(DEVPTR, device), VALUE(0), VALUE(1));
    KERNEL(addToArray, ARRAY(DEVPTR, array), VALUE(1), VALUE(1));
    if (withEnd) DATA(end, WHOLE(DEVPTR, device), ARRAY(DEVPTR, array));
  }
  EXPECT(freeBytes() == before && !onDevice(&device) && !onDevice(&array) && !onDevice(device));
  DATA(exit, WHOLE(FROM, host));
  EXPECT(host[0] == 200000 && !onDevice(host));
}

static void queuesAndDevicesCanBeChosen(void) {
  int x = 0;
  __tgt_acc_set_default_async(&here, 3);
  callKernel(add, NO_VALUE, CLAUSES(WHOLE(TO | FROM, x), VALUE(0), VALUE(1)));
  __tgt_acc_wait(&here, 0, 0, -1, 1, LIST(3), 4);
  EXPECT(x == 0);
  __tgt_acc_wait(&here, 0, 0, -1, 1, LIST(4), SYNC);
  EXPECT(x == 1);

  __tgt_acc_set_device_num(&here, 0, NOT_HOST_TYPE, 2);
  DATA(enter, WHOLE(TO, x));
  callKernel(add, 1, CLAUSES(WHOLE(0, x), VALUE(0), VALUE(1)));
  callData(__tgt_acc_data_update, 1, CLAUSES(WHOLE(FROM, x)));
  __tgt_acc_init(&here, 0, NOT_HOST_TYPE, 0);
  __tgt_acc_wait(&here, 0, 0, -1, 0, NULL, SYNC);
  EXPECT(x == 1 && !onDevice(&x));
  __tgt_acc_wait(&here, 0, 0, 2, 0, NULL, SYNC);
  EXPECT(x == 2);
  __tgt_acc_shutdown(&here, 0, 0, -1);

  __tgt_acc_set_device_type(&here, 0, HOST_TYPE);
  EXPECT(KERNEL(add, WHOLE(TO, x), VALUE(0), VALUE(1)) != 0 && onDevice(&x) == &x);
  __tgt_acc_set_device_type(&here, 0, DEFAULT_TYPE);
}

int main(int count, char **arguments) {
  void *binary = registerImage(arguments[1], entries, sizeof entries / sizeof(Entry));
  // TRACE: Entering OpenACC {{.*}} at solver.f90:12:7 with 1 arguments
  // TRACE-NEXT: present(count)[4]
  // ABSENT: solver.f90:12:7: ferry: error: 'count' is not present on device 0
  if (count > 2) DATA(begin, {MUST_BE_PRESENT, &count, sizeof count, NULL, NULL, ";count;solver.f90;3;1;;"});

  const size_t before = freeBytes();
  referencesAreCountedApart();
  imageVariablesArePresent();
  boundsMoveOnlyTheirElements();
  descriptorsLeadToDeviceData();
  membersAreAttached();
  eachInstanceHasPrivateStorage();
  aPrivatePointerFreesOnlyItself();
  freeingPrivateStorageIsRefused();
  deviceptrLeavesTheTableAlone(1);
  deviceptrLeavesTheTableAlone(0);
  queuesAndDevicesCanBeChosen();
  EXPECT(freeBytes() == before);
  __tgt_acc_unregister_lib(binary);
}
#endif
