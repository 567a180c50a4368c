// Handing a `nowait` construct to one of libomp's helper threads costs microseconds, and the specification lets
// a target task run at once instead. One that a CPU device has kept finishing sooner than that does so.
#include "abi/openmp/helper_threads.h"
#include "observe/events.h"
#include "platform/platform.h"

#include <chrono>
#include <optional>

namespace ferry::openmp {
namespace {

constexpr auto brief = std::chrono::microseconds(10);
constexpr unsigned briefRunsNeeded = 8;

// Constructs that share a slot take it from each other, and are then handed over as usual.
struct History {
  std::atomic<TaskRoutine> routine = nullptr;
  std::atomic<unsigned> briefRuns = 0;
};
constinit std::array<History, 251> histories;

History &historyOf(TaskRoutine routine) {
  return histories[reinterpret_cast<std::uintptr_t>(routine) % histories.size()];
}

// While helpers have tasks, the next may depend on them, and would then have to wait for this thread to be idle.
constinit std::atomic<long> tasksWithHelpers = 0;

// Lies just before the task's shared variables.
struct Preamble {
  TaskRoutine routine;
  bool withHelpers, mayRunKernelHere;
};

std::int32_t runTimed(std::int32_t thread, Task *task) {
  const Preamble preamble = static_cast<Preamble *>(task->shared)[-1];
  std::optional<HelperInUse> helper;
  if (preamble.withHelpers && preamble.mayRunKernelHere) helper.emplace();
  const auto start = std::chrono::steady_clock::now();
  const std::int32_t result = preamble.routine(thread, task);
  const bool wasBrief = std::chrono::steady_clock::now() - start < brief;

  History &history = historyOf(preamble.routine);
  const unsigned runs = history.routine == preamble.routine ? history.briefRuns.load() : 0;
  if (!wasBrief || runs < briefRunsNeeded) {
    history.briefRuns = wasBrief ? runs + 1 : 0;
    history.routine = preamble.routine;
  }
  if (preamble.withHelpers) --tasksWithHelpers;
  return result;
}

bool mayRunAtOnce(const LibompEntryPoints &libomp, TaskRoutine routine, const OffloadDevice *device) {
  // Tools should see the order of events that a GPU would give.
  if (observe::listening()) return false;
  const History &history = historyOf(routine);
  if (history.routine != routine || history.briefRuns < briefRunsNeeded || tasksWithHelpers != 0) return false;
  // Only outside parallel regions does libomp run an ordinary task where it is made.
  return device && device->device.synchronous() && libomp.nestingLevel() == 0;
}

} // namespace
} // namespace ferry::openmp

using namespace ferry::openmp;

FERRY_EXPORT Task *ferryAllocateTargetTask(const Ident *ident, std::int32_t thread, std::int32_t flags,
                                           size_t taskBytes, size_t sharedBytes, TaskRoutine routine,
                                           std::int64_t device) noexcept {
  // The caller was linked against libomp.
  const LibompEntryPoints &libomp = *findLibomp();
  const auto *ready = ferry::platform::readyDevice(device == defaultDevice ? defaultDeviceNumber() : device);
  const bool atOnce = mayRunAtOnce(libomp, routine, ready);
  if (!atOnce) ++tasksWithHelpers;
  sharedBytes += sizeof(Preamble);
  Task *task = atOnce ? libomp.allocateTask(ident, thread, flags, taskBytes, sharedBytes, runTimed)
                      : allocateDeferredTask(libomp, ident, thread, flags, taskBytes, sharedBytes, runTimed, device);
  task->shared = new (task->shared) Preamble{routine, !atOnce, !ready || ready->device.synchronous()} + 1;
  return task;
}

FERRY_EXPORT_AS_LIBOMP(ferryAllocateTargetTask, __kmpc_omp_target_task_alloc);
