#pragma once

#include "abi/openacc/common/async.h"
#include "abi/openacc/common/device_access.h"
#include "abi/openacc/common/work.h"

#include <map>

namespace ferry::acc {

// The async queues of one device. Safe under threads.
//
// A device that has queues of its own gets each piece of work at once. On a synchronous one the work lies here until
// somebody waits for it, which is the latest that OpenACC allows: a missing wait then shows on every run.
class AsyncQueues {
public:
  AsyncQueues(Device &device, DeviceAccess &access) : device_(device), access_(access) {}

  // Takes the job over, unless it throws. What the construct copies out to `neededNow` is there on return.
  void submit(Async async, JobHandle &job, std::span<const HostRange> neededNow);
  void submit(Async async, llvm::function_ref<void(plugin::Queue &)> write);

  // Makes `waiter`, or this thread if that is sync, wait for what has been submitted so far.
  void wait(Async awaited, Async waiter);
  void waitForAll(Async waiter);

  bool test(Async async);
  bool testAll();
  // Unlike `test`, never moves the work along.
  bool isIdle(Async async);
  bool isIdle() const { return backlog_.load(std::memory_order_acquire) == 0; }

  void *nativeHandle(Async async);

private:
  struct Lane;
  struct Task {
    Work work;
    // Instead of steps, a wait for the first `awaitedCount` tasks of another queue.
    Lane *awaited = nullptr;
    std::uint64_t awaitedCount = 0;
    // The memory that it keeps from being reused.
    std::size_t bytes = 0;
    std::unique_ptr<Task> next;
  };
  struct Lane {
    std::unique_ptr<Task> first;
    Task *last = nullptr;
    std::uint64_t submitted = 0, completed = 0;
    plugin::Queue *native = nullptr; // borrowed while the lane has work
    bool keepsNative = false, tested = false;
  };
  struct PendingWrite {
    HostRange range;
    std::size_t count;
  };

  // The oldest work runs early beyond these limits, so that a program that never waits needs bounded memory.
  static constexpr std::size_t mostTasks = 256, mostBytes = std::size_t{1} << 30;

  Lane *find(Async async);
  Task &draft();
  Task &append(Lane &lane);
  void capture(Work &work);
  void start(Lane &lane, Task &task);
  void order(Lane &awaited, Async waiter);
  bool test(Lane &lane);
  void complete(Lane &lane, std::uint64_t count);
  void retireFirst(Lane &lane) noexcept;
  std::size_t bytesInUse();

  Device &device_;
  DeviceAccess &access_;
  std::mutex mutex_;
  std::map<int, Lane> lanes_;
  std::unique_ptr<Task> spare_;
  std::vector<PendingWrite> pendingWrites_;
  std::atomic<std::size_t> backlog_ = 0;
  std::size_t backlogBytes_ = 0;
};

} // namespace ferry::acc
