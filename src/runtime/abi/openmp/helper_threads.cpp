#include "abi/openmp/helper_threads.h"

#include "support/spin_lock.h"

#include <mutex>

namespace ferry::openmp {
namespace {

// Keeps helpers from entering a kernel while libomp looks at their teams.
constinit SpinLock helpersLock;
constinit std::atomic<int> helpersInUse = 0;

} // namespace

HelperInUse::HelperInUse() {
  const std::lock_guard guard(helpersLock);
  ++helpersInUse;
}

HelperInUse::~HelperInUse() { --helpersInUse; }

Task *allocateDeferredTask(const LibompEntryPoints &libomp, const Ident *ident, std::int32_t thread, std::int32_t flags,
                           size_t taskBytes, size_t sharedBytes, TaskRoutine routine, std::int64_t device) {
  const std::lock_guard guard(helpersLock);
  return helpersInUse != 0 ? libomp.allocateTask(ident, thread, flags, taskBytes, sharedBytes, routine)
                           : libomp.allocateTargetTask(ident, thread, flags, taskBytes, sharedBytes, routine, device);
}

} // namespace ferry::openmp
