#include "abi/openacc/common/accelerator.h"

#include "abi/openacc/gcc/offload_tables.h"
#include "observe/events.h"

namespace ferry::acc {
namespace {

constinit std::array<std::atomic<Accelerator *>, platform::mostDevices> accelerators{};

} // namespace

Accelerator *Accelerator::find(DeviceId id) { return accelerators[number(id)].load(std::memory_order_acquire); }

Accelerator &Accelerator::of(DeviceId id) {
  Accelerator *known = find(id);
  if (known) return *known;
  std::unique_ptr<Accelerator> made(new Accelerator(platform::device(id)));
  return accelerators[number(id)].compare_exchange_strong(known, made.get()) ? *made.release() : *known;
}

void Accelerator::runWithCare(JobHandle &job, Async async, std::span<const HostRange> neededNow) {
  job->construct().nowait = !async.isSync();
  job->construct().queue = async.queue();
  if (DeclaredGlobals *globals = access_.globals()) {
    auto guard = DeclaredGlobals::lock();
    if (globals->pointers().lacksRequired(device_.environment, job->list())) {
      guard.unlock();
      queues_.waitForAll(Async::sync());
      guard.lock();
      globals->pointers().enterRequired(device_.environment, job->construct(), job->list());
    }
    if (job->construct().kind == Construct::Kind::Region) globals->pointers().attachAll(job->list());
  }

  try {
    dispatch(job, async, neededNow);
  } catch (const Error &error) {
    if (error.kind() != Error::Kind::OutOfMemory || !job || queues_.isIdle()) throw;
    // Queued work may be all that fills the device.
    JobHandle again = createJob(job->construct());
    again->list() = job->list();
    for (PrivateItem &item : again->list().privates) item.block = nullptr;
    again->launch() = job->launch();
    job = std::move(again);
    queues_.waitForAll(Async::sync());
    dispatch(job, async, neededNow);
  }
}

void Accelerator::dispatch(JobHandle &job, Async async, std::span<const HostRange> neededNow) {
  if (!runsAtOnce(async)) return queues_.submit(async, job, neededNow);
  const RegionScope scope;
  if (access_.globals())
    access_.run([&](plugin::Queue &queue) { job->enqueueOn(queue); });
  else
    job->run();
}

void Accelerator::run(Async async, llvm::function_ref<void(plugin::Queue &)> submit) {
  if (runsAtOnce(async))
    access_.run(submit);
  else
    queues_.submit(async, submit);
}

// A tool that reads the bytes at each event needs them to move then. Under one, nothing is ever left in a queue.
bool Accelerator::runsAtOnce(Async async) {
  return async.isSync() || (observe::inspectingMemory && device_.device.synchronous());
}

void Accelerator::enterNewGlobals(const Construct &construct) {
  const std::uint64_t loads = HostBinary::countLoads();
  if (loads == loadsSeen_.load(std::memory_order_acquire)) return;
  // Only a CPU device runs the code that reaches them.
  OffloadTables tables = device_.device.synchronous() ? OffloadTables::read() : OffloadTables();

  const auto guard = DeclaredGlobals::lock();
  for (const DeclaredVariable &variable : tables.variables)
    access_.addGlobals().enter(device_.environment, construct, variable, tables.hasUpdateDirective);
  if (everUnlisted_.empty() ? !tables.unlisted.empty() : everUnlisted_.front() != tables.unlisted)
    unlisted_ = &everUnlisted_.emplace_front(std::move(tables.unlisted));
  if (!knowsExecutable_) executable_ = tables.executable;
  knowsExecutable_ = true;
  loadsSeen_ = loads;
}

void Accelerator::declareUnlisted(const Construct &construct, HostRange variable) {
  if (const auto binary = HostBinary::containing(variable.begin)) keepLoaded(*binary);
  // Work that is queued already does not go through the globals.
  queues_.waitForAll(Async::sync());
  const auto guard = DeclaredGlobals::lock();
  access_.addGlobals().enter(device_.environment, construct, {variable, {}}, false);
}

void Accelerator::releaseDeallocated(DeclaredGlobals &globals, const Construct &construct) {
  const auto guard = DeclaredGlobals::lock();
  globals.pointers().releaseDeallocated(device_.environment, construct);
}

void Accelerator::shutDown(Construct construct) {
  queues_.waitForAll(Async::sync());
  construct.kind = Construct::Kind::Exit;
  construct.device = id();
  JobHandle job = createJob(construct);
  for (const Entry &entry : device_.environment.entries())
    if (entry.dynamicCount != 0) job->list().add({entry.host, entry.base, entry.name, Map::Delete});
  run(job, Async::sync());
}

} // namespace ferry::acc
