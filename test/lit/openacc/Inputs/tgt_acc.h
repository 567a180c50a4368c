// Stands in for a compiler that emits LLVM's OpenACC interface. The layouts are written out anew from upstream's
// header, so that they check Ferry's own.
#pragma once
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

enum {
  TO = 0x1,
  FROM = 0x2,
  FINALIZE = 0x8,
  PTR_AND_OBJ = 0x10,
  PRIVATE = 0x80,
  LITERAL = 0x100,
  DEVPTR = 0x400,
  NO_CREATE = 0x2000,
  GANG = 0x4000,
  WORKER = 0x8000,
  VECTOR = 0x10000,
  ZERO = 0x20000,
  IF_PRESENT = 0x80000,
  MUST_BE_PRESENT = 0x100000,
};
enum { SYNC = -1, NO_VALUE = -4, DEFAULT_TYPE = 1, HOST_TYPE = 2, NOT_HOST_TYPE = 3 };
enum { FORTRAN = 1, MEMREF = 2, BOUNDS = 0x1000 };

typedef struct {
  int32_t reserved[4];
  const char *text;
} Location;

// Flang's descriptor of rank 1.
typedef struct {
  int *data;
  size_t elementBytes;
  int version;
  unsigned char rank, type, attribute, extra;
  int64_t lower, extent, strideBytes;
} Array;
enum { POINTER = 1, ALLOCATABLE = 2 };

typedef struct {
  int32_t version;
  Array *array;
} WithArray;

typedef struct {
  int32_t version;
  _Alignas(8) unsigned char rank;
  int64_t elementBytes, *lower, *upper, *extents, *strideBytes, *startIndices;
} WithBounds;

typedef struct {
  int32_t version;
  Array *array;
  unsigned char rank;
  int64_t elementBytes, *lower, *upper, *extents, *strideBytes, *startIndices;
} WithArrayAndBounds;

typedef struct {
  int32_t version;
  unsigned char rank;
  uint64_t elementBytes;
  void *memRef;
} WithMemRef;

typedef struct {
  uint32_t version, count;
  void **bases, **pointers;
  int64_t *sizes, *types;
  const char **names;
  void **mappers, **descriptors;
  uint64_t tripCount;
  int64_t gangs[3], workers, vectorLength, sharedBytes;
} KernelArguments;

#define DATA_PARAMETERS                                                                                                \
  Location *, int64_t, int64_t, uint32_t, void **, void **, int64_t *, int64_t *, const char **, void **, void **,     \
      int64_t
typedef void DataCall(DATA_PARAMETERS);
DataCall __tgt_acc_data_begin, __tgt_acc_data_end, __tgt_acc_data_enter, __tgt_acc_data_exit, __tgt_acc_data_update;
void __tgt_acc_declare(DATA_PARAMETERS, void *);
int __tgt_acc_kernel(Location *, const void *, int64_t, int64_t, KernelArguments *, int64_t, const char *, void *);
int __tgt_acc_wait(Location *, int64_t, int64_t, int32_t, uint32_t, int64_t *, int64_t);
void *__tgt_acc_get_deviceptr(Location *, void *, int64_t, void *);
void __tgt_acc_register_lib(void *), __tgt_acc_unregister_lib(void *);
void __tgt_acc_init(Location *, int64_t, int64_t, int64_t), __tgt_acc_shutdown(Location *, int64_t, int64_t, int64_t);
void __tgt_acc_set_default_async(Location *, int64_t), __tgt_acc_set_device_type(Location *, int64_t, int64_t);
void __tgt_acc_set_device_num(Location *, int64_t, int64_t, int64_t);

typedef struct {
  int64_t type;
  void *pointer;
  int64_t size;
  void *descriptor, *base;
  const char *name;
} Clause;

enum { mostClauses = 8 };
typedef struct {
  uint32_t count;
  void *bases[mostClauses], *pointers[mostClauses], *descriptors[mostClauses];
  int64_t sizes[mostClauses], types[mostClauses];
  const char *names[mostClauses];
} Columns;

static inline Columns columnsOf(const Clause *clauses, uint32_t count) {
  Columns columns = {count};
  for (uint32_t i = 0; i < count; ++i) {
    columns.bases[i] = clauses[i].base;
    columns.pointers[i] = clauses[i].pointer;
    columns.descriptors[i] = clauses[i].descriptor;
    columns.sizes[i] = clauses[i].size;
    columns.types[i] = clauses[i].type;
    columns.names[i] = clauses[i].name;
  }
  return columns;
}

static Location here = {{0}, ";solver.f90;step;12;7;;"};

static inline void callData(DataCall *call, int64_t async, Columns c) {
  call(&here, 0, DEFAULT_TYPE, c.count, c.bases, c.pointers, c.sizes, c.types, c.names, NULL, c.descriptors, async);
}

static inline void callDeclare(Columns c) {
  __tgt_acc_declare(&here, 0, DEFAULT_TYPE, c.count, c.bases, c.pointers, c.sizes, c.types, c.names, NULL,
                    c.descriptors, SYNC, NULL);
}

// Every kernel gets 2 x 3 gangs of 2 workers with 4 lanes.
static inline int callKernel(const void *kernel, int64_t async, Columns c) {
  KernelArguments arguments = {1,    c.count,       c.bases, c.pointers, c.sizes, c.types, c.names,
                               NULL, c.descriptors, 0,       {2, 3, 1},  2,       4,       0};
  return __tgt_acc_kernel(&here, kernel, 0, DEFAULT_TYPE, &arguments, async, "kernel", NULL);
}

#define CLAUSES(...) columnsOf((Clause[]){__VA_ARGS__}, sizeof((Clause[]){__VA_ARGS__}) / sizeof(Clause))
#define DATA(call, ...) callData(__tgt_acc_data_##call, SYNC, CLAUSES(__VA_ARGS__))
#define KERNEL(kernel, ...) callKernel(kernel, SYNC, CLAUSES(__VA_ARGS__))

// A kernel has no size, and is known by the address of its name.
typedef struct {
  uint64_t zero;
  uint16_t version, kind;
  uint32_t flags;
  const void *address;
  const char *name;
  uint64_t bytes, data;
  void *auxiliary;
} Entry;
#define KERNEL_ENTRY(name) {0, 1, 1, 0, name, name}

// Returns what to unregister.
static inline void *registerImage(const char *path, Entry *entries, size_t count) {
  static _Alignas(16) char bytes[1 << 20];
  static struct {
    void *begin, *end, *entriesBegin, *entriesEnd;
  } image;
  static struct {
    int32_t count;
    void *images, *entriesBegin, *entriesEnd;
  } binary;
  FILE *file = fopen(path, "rb");
  if (!file) abort();
  image = (__typeof__(image)){bytes, bytes + fread(bytes, 1, sizeof bytes, file), entries, entries + count};
  fclose(file);
  binary = (__typeof__(binary)){1, &image, entries, entries + count};
  __tgt_acc_register_lib(&binary);
  return &binary;
}
