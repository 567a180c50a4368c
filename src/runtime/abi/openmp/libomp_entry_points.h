#pragma once

#include "abi/openmp/host_runtime.h"

namespace ferry::openmp {

struct Task;
using TaskRoutine = std::int32_t (*)(std::int32_t thread, Task *);

// The start of libomp's kmp_task_t.
struct Task {
  void *shared;
  TaskRoutine routine;
  std::int32_t part;
  std::array<void *, 2> compilerData;
};

// kmp_depend_info_t. A depend object points to a list of them, and the one before the first holds their number.
struct Dependence {
  std::intptr_t address;
  std::size_t bytes;
  std::uint8_t flags;
};

struct LibompEntryPoints {
  std::int32_t (*threadNumber)(const Ident *);
  int (*nestingLevel)();
  Task *(*allocateTask)(const Ident *, std::int32_t, std::int32_t, size_t, size_t, TaskRoutine);
  Task *(*allocateTargetTask)(const Ident *, std::int32_t, std::int32_t, size_t, size_t, TaskRoutine, std::int64_t);
  std::int32_t (*startTask)(const Ident *, std::int32_t, Task *, std::int32_t, Dependence *, std::int32_t, void *);
  void (*waitForDependences)(const Ident *, std::int32_t, std::int32_t, void *, std::int32_t, void *);
  // Null in a libomp that does not poll target tasks.
  bool (*hasTaskTeam)(std::int32_t);
  Deferred **(*asyncHandle)(std::int32_t);
};

// Null if the process has no libomp. Not under any lock: it may call the dynamic loader.
const LibompEntryPoints *findLibomp();

} // namespace ferry::openmp

// Programs bind such a name to libomp's version of it, so a preloaded Ferry must answer to that version.
// The file is compiled without link-time optimisation: the assembler must see the function and this together.
#define FERRY_EXPORT_AS_LIBOMP(function, name)                                                                         \
  asm(".globl " #function "_of_libomp\n.set " #function "_of_libomp, " #function "\n.symver " #function                \
      "_of_libomp, " #name "@VERSION, remove")
