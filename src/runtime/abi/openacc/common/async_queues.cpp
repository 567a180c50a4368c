#include "abi/openacc/common/async_queues.h"

#include "observe/events.h"

namespace ferry::acc {
namespace {

bool overlapsAny(HostRange range, std::span<const HostRange> others) {
  return std::ranges::any_of(others, [&](HostRange other) { return other.overlaps(range); });
}

} // namespace

void AsyncQueues::submit(Async async, JobHandle &job, std::span<const HostRange> neededNow) {
  const std::lock_guard guard(mutex_);
  Lane &lane = lanes_[async.queue()];
  Task &task = draft();
  const size_t bytesBefore = bytesInUse();
  job->enqueueOn(task.work);
  task.work.job = std::move(job);
  append(lane);
  capture(task.work);
  task.bytes = std::max(bytesInUse(), bytesBefore) - bytesBefore + task.work.capturedBytes();
  backlogBytes_ += task.bytes;

  const auto isNeeded = [&](HostRange range) { return overlapsAny(range, neededNow); };
  const bool readsHost =
      task.work.job->construct().kind == Construct::Kind::Region && access_.globals() && access_.globals()->sharesAny();
  if (readsHost || std::ranges::any_of(task.work.hostWrites(), isNeeded)) {
    complete(lane, lane.submitted - 1);
    access_.run([&](plugin::Queue &queue) { task.work.play(queue, std::not_fn(isNeeded)); });
  }
  start(lane, task);
}

void AsyncQueues::submit(Async async, llvm::function_ref<void(plugin::Queue &)> write) {
  const std::lock_guard guard(mutex_);
  Lane &lane = lanes_[async.queue()];
  write(draft().work);
  start(lane, append(lane));
}

// The task that `append` will take.
AsyncQueues::Task &AsyncQueues::draft() {
  if (!spare_) spare_ = std::make_unique<Task>();
  spare_->work.clear();
  spare_->awaited = nullptr;
  spare_->bytes = 0;
  return *spare_;
}

AsyncQueues::Task &AsyncQueues::append(Lane &lane) {
  Task &task = *spare_;
  for (const HostRange range : task.work.hostWrites()) {
    const auto known = std::ranges::find(pendingWrites_, range, &PendingWrite::range);
    if (known == pendingWrites_.end())
      pendingWrites_.push_back({range, 1});
    else
      ++known->count;
  }
  (lane.first ? lane.last->next : lane.first) = std::exchange(spare_, std::move(task.next));
  lane.last = &task;
  ++lane.submitted;
  backlog_.store(backlog_.load(std::memory_order_relaxed) + 1, std::memory_order_release);
  return task;
}

// A region's firstprivate values, which GCC passes like any `copyin`, and descriptors are often temporaries that
// are gone by the time of the wait. Bytes that queued work is yet to write must be read after that, though.
void AsyncQueues::capture(Work &work) {
  const bool isRegion = work.job->construct().kind == Construct::Kind::Region;
  const auto &links = work.job->list().links;
  if (!isRegion && links.empty()) return;
  const auto hostView = access_.lockHostView();
  work.capture([&](HostRange range) {
    const auto isDescriptor = [&](const PointerLink &link) {
      return HostRange::of(link.pointer, link.bytes).contains(range);
    };
    const auto overlaps = [&](const PendingWrite &write) { return write.range.overlaps(range); };
    return (isRegion || std::ranges::any_of(links, isDescriptor)) && std::ranges::none_of(pendingWrites_, overlaps);
  });
}

void AsyncQueues::start(Lane &lane, Task &task) {
  if (!device_.synchronous()) {
    if (!lane.native) lane.native = &device_.borrowQueue();
    task.work.play(*lane.native);
  }
  if (lane.submitted - lane.completed > mostTasks) complete(lane, lane.completed + 1);
  if (backlogBytes_ - (lane.first ? task.bytes : 0) <= mostBytes) return;
  for (auto &[number, other] : lanes_) complete(other, other.submitted - (&other == &lane ? 1 : 0));
}

void AsyncQueues::wait(Async awaited, Async waiter) {
  const std::lock_guard guard(mutex_);
  if (Lane *lane = find(awaited)) order(*lane, waiter);
}

void AsyncQueues::waitForAll(Async waiter) {
  if (isIdle()) return;
  const std::lock_guard guard(mutex_);
  for (auto &[number, lane] : lanes_) order(lane, waiter);
}

void AsyncQueues::order(Lane &awaited, Async waiter) {
  if (!awaited.first || find(waiter) == &awaited) return;
  // Plugins have no events, so the host keeps the order between two of their queues.
  if (waiter.isSync() || !device_.synchronous()) return complete(awaited, awaited.submitted);
  Lane &lane = lanes_[waiter.queue()];
  Task &task = draft();
  task.awaited = &awaited;
  task.awaitedCount = awaited.submitted;
  start(lane, append(lane));
}

bool AsyncQueues::test(Async async) {
  const std::lock_guard guard(mutex_);
  Lane *lane = find(async);
  return !lane || test(*lane);
}

bool AsyncQueues::testAll() {
  const std::lock_guard guard(mutex_);
  bool done = true;
  for (auto &[number, lane] : lanes_) done &= test(lane);
  return done;
}

// Deferred work fails one test, as work in flight would, and is done at the next, so that polling ends.
bool AsyncQueues::test(Lane &lane) {
  if (!lane.first) return true;
  if (!(lane.native ? lane.native->drained() : std::exchange(lane.tested, true))) return false;
  complete(lane, lane.submitted);
  return true;
}

bool AsyncQueues::isIdle(Async async) {
  const std::lock_guard guard(mutex_);
  const Lane *lane = find(async);
  return !lane || !lane->first || (lane->native && lane->native->drained());
}

void *AsyncQueues::nativeHandle(Async async) {
  const std::lock_guard guard(mutex_);
  Lane &lane = lanes_[async.queue()];
  if (!lane.native) lane.native = &device_.borrowQueue();
  lane.keepsNative = true;
  return lane.native->nativeHandle();
}

void AsyncQueues::complete(Lane &lane, std::uint64_t count) {
  if (lane.native) {
    lane.native->wait();
    while (lane.first) retireFirst(lane);
    if (!lane.keepsNative) device_.returnQueue(*std::exchange(lane.native, nullptr));
  }
  while (lane.completed < count) {
    Task &task = *lane.first;
    if (task.awaited)
      complete(*task.awaited, task.awaitedCount);
    else
      access_.run([&](plugin::Queue &queue) { task.work.play(queue); });
    retireFirst(lane);
  }
}

void AsyncQueues::retireFirst(Lane &lane) noexcept {
  Task &task = *lane.first;
  for (const HostRange range : task.work.hostWrites()) {
    const auto write = std::ranges::find(pendingWrites_, range, &PendingWrite::range);
    if (--write->count != 0) continue;
    *write = pendingWrites_.back();
    pendingWrites_.pop_back();
  }
  task.work.clear();
  backlogBytes_ -= task.bytes;
  std::unique_ptr<Task> retired = std::exchange(lane.first, std::move(task.next));
  task.next = std::exchange(spare_, std::move(retired));
  ++lane.completed;
  if (!lane.first) lane.tested = false;
  backlog_.store(backlog_.load(std::memory_order_relaxed) - 1, std::memory_order_release);
}

AsyncQueues::Lane *AsyncQueues::find(Async async) {
  const auto found = lanes_.find(async.queue());
  return found == lanes_.end() ? nullptr : &found->second;
}

size_t AsyncQueues::bytesInUse() {
  const std::lock_guard guard(device_.lock());
  return device_.pool().bytesInUse();
}

} // namespace ferry::acc
