#include "abi/openmp/host_runtime.h"

#include "support/environment.h"
#include "support/libomp.h"

#include <dlfcn.h>

#include <utility>
#include <vector>

namespace ferry::openmp {
namespace {

// The start of libomp's kmp_task_t.
struct Task {
  TaskWork **shared;
  void *routine;
  std::int32_t part;
  std::array<void *, 2> compilerData;
};

// kmp_depend_info_t. A depend object points to a list of them, and the one before the first holds their number.
struct Dependence {
  std::intptr_t address;
  std::size_t bytes;
  std::uint8_t flags;
};

using TaskRoutine = std::int32_t (*)(std::int32_t, Task *);

struct EntryPoints {
  std::int32_t (*threadNumber)(const Ident *);
  bool (*hasTaskTeam)(std::int32_t);
  Deferred **(*asyncHandle)(std::int32_t);
  Task *(*allocateTargetTask)(const Ident *, std::int32_t, std::int32_t, size_t, size_t, TaskRoutine, std::int64_t);
  std::int32_t (*startTask)(const Ident *, std::int32_t, Task *, std::int32_t, Dependence *, std::int32_t, void *);
  void (*waitForDependences)(const Ident *, std::int32_t, std::int32_t, void *, std::int32_t, void *);
};

constinit std::atomic<const EntryPoints *> bound = nullptr;

template <class Function> bool lookUp(void *library, const char *name, Function &function) {
  function = reinterpret_cast<Function>(dlsym(library, name));
  return function != nullptr;
}

} // namespace

void bindHostRuntime() {
  if (bound) return;
  void *library = libompHandle();
  EntryPoints found{};
  int (*getDefaultDevice)() = nullptr;
  if (lookUp(library, "__kmpc_global_thread_num", found.threadNumber) &&
      lookUp(library, "__kmpc_omp_has_task_team", found.hasTaskTeam) &&
      lookUp(library, "__kmpc_omp_get_target_async_handle_ptr", found.asyncHandle) &&
      lookUp(library, "__kmpc_omp_target_task_alloc", found.allocateTargetTask) &&
      lookUp(library, "__kmpc_omp_task_with_deps", found.startTask) &&
      lookUp(library, "__kmpc_omp_wait_deps", found.waitForDependences))
    bound = new EntryPoints(found);
  if (lookUp(library, "omp_get_default_device", getDefaultDevice)) detail::getDefaultDevice = getDefaultDevice;
  dlerror(); // a name that was not found is no error of the program's
}

int detail::defaultDeviceOfEnvironment() {
  static const int device =
      static_cast<int>(environment::integer("OMP_DEFAULT_DEVICE", invalidDevice, INT32_MAX).value_or(0));
  return device;
}

Deferred **deferredSlotOfTask() {
  const EntryPoints *runtime = bound;
  if (!runtime) return nullptr;
  const std::int32_t thread = runtime->threadNumber(nullptr);
  Deferred **slot = runtime->hasTaskTeam(thread) ? runtime->asyncHandle(thread) : nullptr;
  return slot && !*slot ? slot : nullptr;
}

void startTargetTask(std::unique_ptr<TaskWork> work, std::span<void *const> dependObjects) {
  bindHostRuntime();
  const EntryPoints *runtime = bound;
  if (!runtime) return work->run();

  std::vector<Dependence> dependences;
  for (const void *object : dependObjects) {
    const auto *first = static_cast<const Dependence *>(object);
    dependences.insert(dependences.end(), first, first + first[-1].address);
  }
  const TaskRoutine routine = [](std::int32_t, Task *task) {
    std::unique_ptr<TaskWork>(*task->shared)->run();
    return 0;
  };
  static constexpr Ident nowhere{{}, ";unknown;unknown;0;0;;"};
  const std::int32_t thread = runtime->threadNumber(&nowhere);
  Task *task = runtime->allocateTargetTask(&nowhere, thread, 0, sizeof(Task), sizeof(void *), routine, defaultDevice);
  *task->shared = work.release();
  runtime->startTask(&nowhere, thread, task, static_cast<std::int32_t>(dependences.size()), dependences.data(), 0,
                     nullptr);
}

void waitForDependences(const Ident *ident, std::int32_t thread, std::int32_t count, void *list,
                        std::int32_t noAliasCount, void *noAliasList) {
  if (const EntryPoints *runtime = bound; runtime && count + noAliasCount > 0)
    runtime->waitForDependences(ident, thread, count, list, noAliasCount, noAliasList);
}

} // namespace ferry::openmp

FERRY_EXPORT void __tgt_target_nowait_query(ferry::openmp::Deferred **slot) noexcept {
  if (slot && *slot && (*slot)->poll()) delete std::exchange(*slot, nullptr);
}
