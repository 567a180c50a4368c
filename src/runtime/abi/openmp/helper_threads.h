// libomp gives a target task the team that one of its helper threads has at that moment. If the helper is inside a
// kernel's teams or parallel region, that is the wrong team, and libomp aborts when the task starts.
#pragma once

#include "abi/openmp/libomp_entry_points.h"

namespace ferry::openmp {

// Held around a deferred task that may run a kernel on its own thread.
class HelperInUse {
public:
  HelperInUse();
  HelperInUse(const HelperInUse &) = delete;
  ~HelperInUse();
};

// A task for the helper threads or, while one of them is in use, an ordinary one.
Task *allocateDeferredTask(const LibompEntryPoints &libomp, const Ident *ident, std::int32_t thread, std::int32_t flags,
                           size_t taskBytes, size_t sharedBytes, TaskRoutine routine, std::int64_t device);

} // namespace ferry::openmp
