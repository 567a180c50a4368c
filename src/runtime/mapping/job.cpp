#include "mapping/job.h"

#include <pthread.h>

#include <utility>

namespace ferry {

// A thread's finished jobs. They are freed through a key, since a thread_local's destructor would run too early
// for the constructs in destructors and exit handlers.
class SpareJobs {
public:
  static Job *take() {
    Job *job = shelf.first;
    if (!job) [[unlikely]]
      return make();
    shelf.first = job->next_;
    ++shelf.room;
    return job;
  }

  static void keep(Job *job) noexcept {
    if ((shelf.room == 0 && !openShelf()) || job->list_.items.capacity() > mostItemsKept) [[unlikely]]
      return destroy(job);
    job->next_ = std::exchange(shelf.first, job);
    --shelf.room;
  }

private:
  // As many as a full OpenACC queue gives back at its wait, and a few more.
  static constexpr unsigned mostKept = 272;
  static constexpr size_t mostItemsKept = 1 << 18;

  [[gnu::noinline]] static Job *make() { return new Job; }
  [[gnu::noinline]] static void destroy(Job *job) noexcept { delete job; }

  // False if it is open and full.
  [[gnu::noinline, gnu::cold]] static bool openShelf() noexcept {
    static const pthread_key_t key = [] {
      pthread_key_t made{};
      pthread_key_create(&made, [](void *) {
        while (shelf.first) delete take();
        shelf.room = 0;
      });
      return made;
    }();
    if (!shelf.first && pthread_setspecific(key, &key) == 0) shelf.room = mostKept;
    return shelf.room != 0;
  }

  struct Shelf {
    Job *first;
    unsigned room;
  };
  static inline constinit thread_local Shelf shelf{};
};

JobHandle Job::create(DataEnvironment &environment, const Construct &construct) {
  Job *job = SpareJobs::take();
  job->construct_ = construct;
  job->environment_ = &environment;
  job->device_ = &environment.device();
  job->step_ = Step::Begin;
  job->observed_ = observe::listening();
  job->list_.clear();
  job->transaction_.reset(environment, job->observed_);
  if (construct.kind == Construct::Kind::Region) job->launch_ = {};
  return Handle(job);
}

void Job::Recycle::operator()(Job *job) const noexcept {
  if (job->enqueued_) [[unlikely]] {
    job->enqueued_ = false;
    const std::lock_guard guard(job->device_->lock());
    job->transaction_.releaseStorage();
  }
  SpareJobs::keep(job);
}

void Job::run() { runAs(construct_.kind); }

void Job::runAs(Construct::Kind kind) {
  assert(kind == construct_.kind);
  if (device_->synchronous())
    advance<Pace::Immediate>(kind);
  else
    runBlocking();
}

void Job::runBlocking() { advance<Pace::Blocking>(construct_.kind); }

void Job::enqueueOn(plugin::Queue &queue) {
  queue_ = &queue;
  enqueued_ = true;
  advance<Pace::Enqueued>(construct_.kind);
}

bool Job::poll() {
  if (!detached_) {
    if (advance<Pace::Polled>(construct_.kind)) return true;
    const std::lock_guard guard(device_->lock());
    previous_ = nullptr;
    next_ = std::exchange(environment_->detachedJobs_, this);
    if (next_) next_->previous_ = this;
    detached_ = true;
    return false;
  }

  std::unique_lock turn(turn_);
  advanceDetached();
  if (step_ != Step::Done) {
    const bool blocked = !inFlight_;
    turn.unlock();
    if (blocked) pollDetached(*environment_);
    return false;
  }
  {
    const std::lock_guard guard(device_->lock());
    (previous_ ? previous_->next_ : environment_->detachedJobs_) = next_;
    if (next_) next_->previous_ = previous_;
    detached_ = false;
  }
  if (failure_) std::rethrow_exception(std::exchange(failure_, nullptr));
  return true;
}

void Job::advanceDetached() noexcept {
  try {
    if (step_ != Step::Done) advance<Pace::Polled>(construct_.kind);
  } catch (...) {
    failure_ = std::current_exception();
  }
}

void Job::pollDetached(DataEnvironment &environment) {
  std::unique_lock guard(environment.device().lock());
  for (Job *job = environment.detachedJobs_; job; job = job->next_) {
    // Whoever has a job's turn keeps it in the list.
    const std::unique_lock turn(job->turn_, std::try_to_lock);
    if (!turn || !job->guarding_) continue;
    guard.unlock();
    job->advanceDetached();
    guard.lock();
  }
}

template <Job::Pace pace> bool Job::advance(Construct::Kind kind) {
  try {
    if (pace != Pace::Polled || step_ == Step::Begin) {
      if (observed_) [[unlikely]]
        announce(observe::Phase::Begin);
      step_ = Step::Decide;
    }
    if (!takeSteps<pace>(kind)) [[unlikely]] {
      if constexpr (pace == Pace::Polled) return false;
      retryUntilDone<pace>();
    }
  } catch (...) {
    abandon();
    throw;
  }
  finish<pace>();
  return true;
}

template <Job::Pace pace> void Job::retryUntilDone() {
  Backoff backoff;
  do {
    pollDetached(*environment_);
    backoff.pause();
  } while (!takeSteps<pace>(construct_.kind));
}

// False if it must be called again. A job never waits for an entry while it guards one, so none can deadlock.
template <Job::Pace pace> bool Job::takeSteps(Construct::Kind kind) {
  const bool usesTable = list_.needsTable();
  switch (step_) {
  case Step::Begin:
  case Step::Decide:
    if (usesTable && !transact<pace>(kind != Construct::Kind::Region, [&] {
          if (kind == Construct::Kind::Update) return transaction_.update();
          return kind == Construct::Kind::Exit ? transaction_.exit() : transaction_.enter();
        }))
      return false;
    if (kind != Construct::Kind::Region) break;
    step_ = Step::Launch;
    [[fallthrough]];

  case Step::Launch: {
    // A thread that waits for an asynchronous device does so once, and its new entries stay guarded until then.
    // Any other region lets go of them before its kernel starts.
    constexpr bool waitsOnce = pace == Pace::Blocking;
    if (guarding_ && !waitsOnce) {
      if (!drained<pace>()) return false;
      const std::lock_guard guard(device_->lock());
      commit();
    }
    launchKernel<pace>();
    if (waitsOnce && usesTable) copyOutEarly();
    step_ = Step::Leave;
    [[fallthrough]];
  }

  case Step::Leave:
    if (!drained<pace>()) return false;
    if (usesTable && !transact<pace>(true, [&] { return transaction_.leaveRegion(); })) return false;
    break;

  case Step::Finish:
  case Step::Done: break;
  }

  step_ = Step::Finish;
  if (guarding_) [[unlikely]] {
    if (!drained<pace>()) return false;
    const std::lock_guard guard(device_->lock());
    commit();
    transaction_.releaseStorage();
  }
  return true;
}

// Makes one decision under the lock, and starts its transfers. Short ones on a synchronous device are done there
// and then, which saves guarding the entries and a second turn at the lock.
template <Job::Pace pace, class Decide> bool Job::transact(bool isLast, Decide decide) {
  TransferPlan &plan = transaction_.plan();
  {
    const std::lock_guard guard(device_->lock());
    if (guarding_) [[unlikely]]
      commit();
    try {
      if (!decide()) [[unlikely]]
        return false;
      if constexpr (pace == Pace::Enqueued) {
        transaction_.keepStorage();
        transaction_.commit();
      } else if (synchronous<pace>() ? plan.brief() : plan.empty() && (isLast || !transaction_.madeEntries()))
          [[likely]] {
        if (!plan.empty())
          plan.submit(queue<pace>(), construct_);
        else if (!synchronous<pace>())
          plan.clear();
        transaction_.commit();
        if (isLast && transaction_.keepsStorage()) transaction_.releaseStorage();
        return true;
      } else {
        transaction_.keepStorage();
        transaction_.guard();
        guarding_ = true;
        ++environment_->guardingJobs_;
      }
    } catch (...) {
      // Before the lock is let go: no other construct may see entries that have no storage or no data.
      transaction_.rollBack();
      throw;
    }
  }
  if (plan.empty()) {
    plan.clear(); // its slack must not outlive this step
  } else {
    inFlight_ = !synchronous<pace>();
    plan.submit(queue<pace>(), construct_);
  }
  return true;
}

template <Job::Pace pace> bool Job::drained() {
  if (pace == Pace::Immediate || pace == Pace::Enqueued || !inFlight_) return true;
  if constexpr (pace == Pace::Blocking)
    queue_->wait();
  else if (!queue_->drained())
    return false;
  inFlight_ = false;
  return true;
}

template <Job::Pace pace> void Job::launchKernel() {
  launch_.arguments = list_.words;
  plugin::Queue &target = queue<pace>();
  inFlight_ = !synchronous<pace>();
  if (!observed_) [[likely]] {
    target.launch(launch_);
    return;
  }
  observe::KernelRan event{observe::Phase::Begin, construct_, launch_, device_->driver().geometry(launch_)};
  observe::emit(event);
  target.launch(launch_);
  event.phase = observe::Phase::End;
  observe::emit(event);
}

void Job::copyOutEarly() {
  {
    const std::lock_guard guard(device_->lock());
    transaction_.planCopyOutEarly(guarding_);
  }
  if (!transaction_.plan().empty()) transaction_.plan().submit(queue<Pace::Blocking>(), construct_);
}

void Job::commit() {
  transaction_.commit();
  guarding_ = false;
  --environment_->guardingJobs_;
}

void Job::abandon() noexcept {
  try {
    if (inFlight_ && queue_ && !enqueued_) queue_->wait();
  } catch (...) { // NOLINT(bugprone-empty-catch): the first failure is the one to report
  }
  for (Backoff backoff;; backoff.pause()) {
    const std::lock_guard guard(device_->lock());
    if (!transaction_.canRollBack()) continue;
    transaction_.rollBack();
    if (!enqueued_) transaction_.releaseStorage();
    if (std::exchange(guarding_, false)) --environment_->guardingJobs_;
    break;
  }
  finish<Pace::Blocking>();
}

template <Job::Pace pace> void Job::finish() noexcept {
  if constexpr (pace != Pace::Immediate) {
    if (queue_ && !enqueued_) device_->returnQueue(*queue_);
    queue_ = nullptr;
    inFlight_ = false;
  }
  step_ = Step::Done;
  if (observed_) [[unlikely]]
    announce(observe::Phase::End);
}

void Job::announce(observe::Phase phase) {
  observe::emit(observe::ConstructRan{phase, construct_, &list_, environment_});
}

} // namespace ferry
