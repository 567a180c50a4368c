// The entry points of the host's OpenMP runtime that Ferry uses. They are looked up and not linked, since an
// OpenACC program, or one that only offloads, has no such runtime.
#pragma once

#include "abi/openmp/layouts.h"

#include <atomic>
#include <memory>
#include <span>

namespace ferry::openmp {

// Work that the host runtime polls, between other tasks, on behalf of a target task.
class Deferred {
public:
  virtual ~Deferred() = default;
  // True when it is complete. Reports its own failures.
  virtual bool poll() noexcept = 0;
};

// Looks for the host runtime, unless it has been found. Not under any lock: it calls the dynamic loader.
void bindHostRuntime();

// The process has begun to exit. The host runtime will end under the other threads, and must not be started again by
// them, so each keeps the default device that it last had.
void expectHostRuntimeToEnd();

namespace detail {
int defaultDeviceOfEnvironment();
inline constinit std::atomic<int (*)()> getDefaultDevice = defaultDeviceOfEnvironment;
inline constexpr int neverAsked = INT32_MIN;
inline constinit thread_local int lastDefaultDevice = neverAsked;
} // namespace detail

inline int defaultDeviceNumber() {
  return detail::lastDefaultDevice = detail::getDefaultDevice.load(std::memory_order_relaxed)();
}

// Where the current task keeps its Deferred. Null if nothing would poll it.
Deferred **deferredSlotOfTask();

// Runs `work` as a target task, after the depend objects. Without a host runtime it runs at once.
class TaskWork {
public:
  virtual ~TaskWork() = default;
  virtual void run() noexcept = 0;
};
void startTargetTask(std::unique_ptr<TaskWork> work, std::span<void *const> dependObjects);

void waitForDependences(const Ident *ident, std::int32_t thread, std::int32_t count, void *list,
                        std::int32_t noAliasCount = 0, void *noAliasList = nullptr);

} // namespace ferry::openmp
