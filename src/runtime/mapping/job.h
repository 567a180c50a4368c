#pragma once

#include "mapping/transaction.h"

namespace ferry {

// One construct on its way through a device: the steps of its transaction, its transfers and its kernel.
//
//   JobHandle job = Job::create(environment, construct);
//   job->list().add(...);
//   job->run();
//
// Whichever method throws has first undone the construct, and the job is finished.
class Job {
public:
  struct Recycle {
    void operator()(Job *job) const noexcept;
  };
  // A finished job keeps its buffers for the thread's next construct.
  using Handle = std::unique_ptr<Job, Recycle>;

  static Handle create(DataEnvironment &environment, const Construct &construct);

  Construct &construct() { return construct_; }
  MapList &list() { return list_; }
  // For a region. Its arguments are the words of the list.
  plugin::Launch &launch() { return launch_; }

  // Returns when the construct is complete.
  [[gnu::noinline, gnu::flatten]] void run();
  // The same, for a flattened caller that knows the construct's kind. It gets the steps without the tests for others.
  void runAs(Construct::Kind kind);

  // Goes as far as it can without waiting; true when the construct is complete. Any thread may call it.
  // A job that has been polled must not be destroyed before that.
  bool poll();

  // Changes the table now, and leaves the transfers and the kernel on a queue whose order is the program's
  // business. The job keeps the storage that they use alive: destroy it only when the queue is past them.
  void enqueueOn(plugin::Queue &queue);

  // For a thread that waits for an unsettled entry: its owner may be a job that nobody else is polling.
  [[gnu::noinline]] static void pollDetached(DataEnvironment &environment);

private:
  // `run` is immediate on a synchronous device, and blocks on any other.
  enum class Pace { Immediate, Blocking, Polled, Enqueued };
  enum class Step : std::uint8_t { Begin, Decide, Launch, Leave, Finish, Done };

  Job() = default;

  [[gnu::noinline, gnu::flatten]] void runBlocking();
  template <Pace pace> bool synchronous() const {
    return pace == Pace::Immediate || (pace != Pace::Blocking && device_->synchronous());
  }
  template <Pace pace> bool advance(Construct::Kind kind);
  template <Pace pace> bool takeSteps(Construct::Kind kind);
  template <Pace pace> [[gnu::noinline]] void retryUntilDone();
  template <Pace pace, class Decide> bool transact(bool isLast, Decide decide);
  template <Pace pace> bool drained();
  template <Pace pace> void launchKernel();
  [[gnu::noinline]] void copyOutEarly();
  void commit();
  [[gnu::noinline]] void abandon() noexcept;
  template <Pace pace> void finish() noexcept;
  [[gnu::noinline]] void announce(observe::Phase phase);
  void advanceDetached() noexcept;
  template <Pace pace> plugin::Queue &queue() {
    if constexpr (pace == Pace::Immediate) return device_->sharedQueue();
    return queue_ ? *queue_ : *(queue_ = &device_->borrowQueue());
  }

  Construct construct_;
  MapList list_;
  plugin::Launch launch_;
  Transaction transaction_{construct_, list_};

  DataEnvironment *environment_ = nullptr;
  Device *device_ = nullptr;
  plugin::Queue *queue_ = nullptr;
  Step step_ = Step::Done;
  bool observed_ = false, inFlight_ = false, guarding_ = false, enqueued_ = false, detached_ = false;

  // Held by whoever advances a detached job. A failure is kept for its poller.
  SpinLock turn_;
  std::exception_ptr failure_;
  // In the thread's spare jobs, or in the environment's detached ones.
  Job *next_ = nullptr, *previous_ = nullptr;

  friend class SpareJobs;
};

using JobHandle = Job::Handle;

} // namespace ferry
