// Images that cannot run, registered by hand beside the program's own.
// RUN: %cc %s -o %t
// RUN: not --crash %run %t truncated 2>&1 | FileCheck %s --check-prefix=TRUNCATED
// TRUNCATED: ferry: error: {{.*}}images.c.tmp: a device image is damaged
// RUN: not --crash %run %t bitcode 2>&1 | FileCheck %s --check-prefix=BITCODE
// BITCODE: ferry: error: {{.*}}Ferry leaves out JIT compilation

// RUN: %run %t foreign 2>&1 | FileCheck %s --check-prefixes=FOREIGN,WARNS
// RUN: not --crash %run %t foreign holding 2>&1 | FileCheck %s --check-prefixes=FOREIGN,HOLDS
// RUN: env OMP_TARGET_OFFLOAD=mandatory not --crash %run %t foreign 2>&1 | FileCheck %s --check-prefix=FOREIGN
// FOREIGN: ferry: {{.*}}has no image that device 0 {{.*}} can run
// FOREIGN-NEXT: no plugin runs images of ELF machine 22
// WARNS-NEXT: such constructs run on the host
// HOLDS-NEXT: cannot run on the host instead, since device 0 holds the program's data
#include "expect.h"
#include <elf.h>
#include <stdint.h>
#include <string.h>

struct Entry {
  void *address;
  const char *name;
  uint64_t size, flags;
};
struct Image {
  void *begin, *end;
  struct Entry *entries, *entriesEnd;
};
struct Binary {
  int32_t count;
  struct Image *images;
  struct Entry *entries, *entriesEnd;
};
void __tgt_register_lib(struct Binary *);
int __tgt_target(int64_t, void *, int32_t, void **, void **, int64_t *, int64_t *);

static char region;
static Elf64_Ehdr header = {.e_ident = "\177ELF\2\1\1", .e_machine = EM_S390, .e_shentsize = sizeof(Elf64_Shdr)};
static struct Entry entry = {&region, "kernel", 0, 0};
static struct Image image = {&header, &header + 1, &entry, &entry + 1};
static struct Binary binary = {1, &image, &entry, &entry + 1};

int main(int argc, char **argv) {
  expectOwnMemory();
  if (strcmp(argv[1], "truncated") == 0) header.e_shoff = 4096;
  if (strcmp(argv[1], "bitcode") == 0) memcpy(&header, "BC\xC0\xDE", 4);
  __tgt_register_lib(&binary);
#pragma omp target enter data map(to : region) if (argc > 2)
  EXPECT(__tgt_target(0, &region, 0, NULL, NULL, NULL, NULL) != 0);
}
