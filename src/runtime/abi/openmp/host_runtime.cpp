#include "abi/openmp/host_runtime.h"

#include "abi/openmp/helper_threads.h"
#include "support/environment.h"
#include "support/libomp.h"

#include <dlfcn.h>
#include <pthread.h>

#include <utility>
#include <vector>

namespace ferry::openmp {
namespace {

constinit std::atomic<const LibompEntryPoints *> bound = nullptr;

template <class Function> bool lookUp(void *library, const char *name, Function &function) {
  function = reinterpret_cast<Function>(dlsym(library, name));
  return function != nullptr;
}

} // namespace

void bindHostRuntime() {
  if (bound) return;
  void *library = libompHandle();
  LibompEntryPoints found{};
  int (*getDefaultDevice)() = nullptr;
  lookUp(library, "__kmpc_omp_has_task_team", found.hasTaskTeam);
  lookUp(library, "__kmpc_omp_get_target_async_handle_ptr", found.asyncHandle);
  if (lookUp(library, "__kmpc_global_thread_num", found.threadNumber) &&
      lookUp(library, "omp_get_level", found.nestingLevel) &&
      lookUp(library, "__kmpc_omp_task_alloc", found.allocateTask) &&
      lookUp(library, "__kmpc_omp_target_task_alloc", found.allocateTargetTask) &&
      lookUp(library, "__kmpc_omp_task_with_deps", found.startTask) &&
      lookUp(library, "__kmpc_omp_wait_deps", found.waitForDependences))
    bound = new LibompEntryPoints(found);
  if (lookUp(library, "omp_get_default_device", getDefaultDevice)) detail::getDefaultDevice = getDefaultDevice;
  dlerror(); // a name that was not found is no error of the program's
}

void expectHostRuntimeToEnd() {
  static const pthread_t exiting = pthread_self();
  static int (*const ask)() = detail::getDefaultDevice;
  detail::getDefaultDevice = [] {
    if (pthread_equal(pthread_self(), exiting)) return ask();
    return detail::lastDefaultDevice != detail::neverAsked ? detail::lastDefaultDevice
                                                           : detail::defaultDeviceOfEnvironment();
  };
}

const LibompEntryPoints *findLibomp() {
  bindHostRuntime();
  return bound;
}

int detail::defaultDeviceOfEnvironment() {
  static const int device =
      static_cast<int>(environment::integer("OMP_DEFAULT_DEVICE", invalidDevice, INT32_MAX).value_or(0));
  return device;
}

Deferred **deferredSlotOfTask() {
  const LibompEntryPoints *runtime = bound;
  if (!runtime || !runtime->hasTaskTeam || !runtime->asyncHandle) return nullptr;
  const std::int32_t thread = runtime->threadNumber(nullptr);
  Deferred **slot = runtime->hasTaskTeam(thread) ? runtime->asyncHandle(thread) : nullptr;
  return slot && !*slot ? slot : nullptr;
}

void startTargetTask(std::unique_ptr<TaskWork> work, std::span<void *const> dependObjects) {
  const LibompEntryPoints *runtime = findLibomp();
  if (!runtime) return work->run();

  std::vector<Dependence> dependences;
  for (const void *object : dependObjects) {
    const auto *first = static_cast<const Dependence *>(object);
    dependences.insert(dependences.end(), first, first + first[-1].address);
  }
  const TaskRoutine routine = [](std::int32_t, Task *task) {
    std::unique_ptr<TaskWork>(*static_cast<TaskWork **>(task->shared))->run();
    return 0;
  };
  static constexpr Ident nowhere{{}, ";unknown;unknown;0;0;;"};
  const std::int32_t thread = runtime->threadNumber(&nowhere);
  Task *task =
      allocateDeferredTask(*runtime, &nowhere, thread, 0, sizeof(Task), sizeof(void *), routine, defaultDevice);
  *static_cast<TaskWork **>(task->shared) = work.release();
  runtime->startTask(&nowhere, thread, task, static_cast<std::int32_t>(dependences.size()), dependences.data(), 0,
                     nullptr);
}

void waitForDependences(const Ident *ident, std::int32_t thread, std::int32_t count, void *list,
                        std::int32_t noAliasCount, void *noAliasList) {
  if (const LibompEntryPoints *runtime = bound; runtime && count + noAliasCount > 0)
    runtime->waitForDependences(ident, thread, count, list, noAliasCount, noAliasList);
}

} // namespace ferry::openmp

FERRY_EXPORT void __tgt_target_nowait_query(ferry::openmp::Deferred **slot) noexcept {
  if (slot && *slot && (*slot)->poll()) delete std::exchange(*slot, nullptr);
}
