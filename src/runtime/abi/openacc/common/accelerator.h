#pragma once

#include "abi/openacc/common/async_queues.h"
#include "abi/openacc/common/region_scope.h"
#include "platform/platform.h"

#include <forward_list>

namespace ferry::acc {

// A device as OpenACC uses it: the table that OpenMP uses too, with async queues and GCC's declared globals.
// It lives as long as the process.
class Accelerator {
public:
  static Accelerator &of(DeviceId id);
  // Null unless OpenACC has used the device.
  static Accelerator *find(DeviceId id);

  DeviceId id() const { return device_.device.id(); }
  OffloadDevice &device() const { return device_; }
  AsyncQueues &queues() { return queues_; }
  DeviceAccess &access() { return access_; }

  JobHandle createJob(const Construct &construct) const {
    return Job::create(platform::device(id()).environment, construct);
  }
  // A sync job can be read afterwards. `neededNow` is as for AsyncQueues::submit.
  void run(JobHandle &job, Async async, std::span<const HostRange> neededNow = {}) {
    if (!async.isSync() || access_.globals() || !queues_.isIdle()) [[unlikely]]
      return runWithCare(job, async, neededNow);
    const RegionScope scope;
    job->run();
  }
  // For copies that need no table.
  void run(Async async, llvm::function_ref<void(plugin::Queue &)> submit);

  // Code that GCC built calls this before it uses the table. The executable's directives cannot name the globals of a
  // library that was loaded later, but a routine can be given any address.
  void noticeGlobals(const Construct &construct) {
    if (construct.name || !knowsExecutable_.load(std::memory_order_acquire) ||
        !executable_.contains(HostAddress(construct.returnAddress))) [[unlikely]]
      enterNewGlobals(construct);
    if (DeclaredGlobals *globals = access_.globals()) [[unlikely]]
      releaseDeallocated(*globals, construct);
  }

  // See gcc/unlisted_globals.h.
  bool hasUnlisted() const { return unlisted_.load(std::memory_order_relaxed) != nullptr; }
  bool mayBeUnlisted(HostAddress global) const {
    const std::vector<HostRange> *binaries = unlisted_.load(std::memory_order_acquire);
    return binaries && std::ranges::any_of(*binaries, [&](HostRange binary) { return binary.contains(global); });
  }
  void declareUnlisted(const Construct &construct, HostRange variable);

  // Completes the queues and drops every dynamic reference.
  void shutDown(Construct construct);

  // Whether the program has called acc_map_data. Until then acc_free need not search the table.
  std::atomic<bool> mapsProgramMemory = false;

private:
  explicit Accelerator(OffloadDevice &device) : device_(device) {}

  void runWithCare(JobHandle &job, Async async, std::span<const HostRange> neededNow);
  void dispatch(JobHandle &job, Async async, std::span<const HostRange> neededNow);
  bool runsAtOnce(Async async);
  void enterNewGlobals(const Construct &construct);
  void releaseDeallocated(DeclaredGlobals &globals, const Construct &construct);

  OffloadDevice &device_;
  DeviceAccess access_{device_.device};
  AsyncQueues queues_{device_.device, access_};

  std::atomic<bool> knowsExecutable_ = false;
  HostRange executable_;
  std::atomic<std::uint64_t> loadsSeen_ = 0;
  // Threads read it without a lock, so each earlier value is kept.
  std::atomic<const std::vector<HostRange> *> unlisted_ = nullptr;
  std::forward_list<std::vector<HostRange>> everUnlisted_;
};

} // namespace ferry::acc
