#include "platform/platform.h"

#include "observe/events.h"
#include "observe/listeners.h"
#include "support/environment.h"
#include "support/fail.h"

#include <pthread.h>

#include <algorithm>

namespace ferry::platform {
namespace {

struct State {
  OffloadPolicy policy = OffloadPolicy::Default;
  DeviceRoster roster;

  std::mutex lock;
  std::vector<std::pair<const void *, std::shared_ptr<Library>>> libraries;
  // Counts the changes after which a device must be made ready again.
  std::uint64_t generation = 0;
  std::atomic<bool> requiresSharedMemory = false, exiting = false;
  // Why this child of a fork cannot offload.
  std::atomic<const char *> refusal = nullptr;
  std::vector<OffloadDevice *> lockedForFork;
};

State &state();

// The caller holds the state's lock.
void forgetReadiness() {
  ++state().generation;
  for (auto &ready : std::span(detail::readyDevices.data(), deviceCount())) ready = nullptr;
}

void lockForFork() {
  state().lock.lock();
  state().roster.lock().lock();
  state().lockedForFork = state().roster.opened();
  for (OffloadDevice *device : state().lockedForFork) {
    device->images.lock().lock();
    device->device.lock().lock();
  }
}

void unlockAfterFork() {
  for (OffloadDevice *device : state().lockedForFork) {
    device->device.lock().unlock();
    device->images.lock().unlock();
  }
  state().roster.lock().unlock();
  state().lock.unlock();
}

// A child has none of its parent's other threads, and no driver follows it. A CPU device's memory does.
void continueInChild() {
  SpinLock::enterChild();
  if (Turns::anyInProgress()) state().refusal = forkedWhileBusy;
  for (OffloadDevice *device : state().lockedForFork)
    if (device->environment.hasUnsettledEntries()) state().refusal = forkedWhileBusy;
  for (int id = 0; id < deviceCount(); ++id)
    if (std::string_view(state().roster.pluginNameOf(DeviceId(id))) != "host")
      state().refusal = "a GPU's driver does not work after a fork; call exec in the child first";
  if (state().refusal) forgetReadiness();
  unlockAfterFork();
}

State &state() {
  // Never destroyed: programs offload from their destructors and exit handlers.
  static State *const instance = [] {
    auto *made = new State;
    made->policy = static_cast<OffloadPolicy>(
        environment::choice("OMP_TARGET_OFFLOAD", {"default", "mandatory", "disabled"}).value_or(0));
    pthread_atfork(lockForFork, unlockAfterFork, continueInChild);
    return made;
  }();
  return *instance;
}

std::vector<std::shared_ptr<Library>> librariesWhere(auto predicate) {
  std::vector<std::shared_ptr<Library>> found;
  const std::lock_guard guard(state().lock);
  for (const auto &[key, library] : state().libraries)
    if (predicate(*library)) found.push_back(library);
  return found;
}

const Library::Function *findKernel(const Library &library, HostAddress host) {
  if (library.kernels.empty() || host < library.kernels.front().host || library.kernels.back().host < host)
    return nullptr;
  const auto found = std::ranges::lower_bound(library.kernels, host, {}, &Library::Function::host);
  return found->host == host ? &*found : nullptr;
}

} // namespace

void start() {
  // A tool's start-up may call back into the runtime, so this is no call_once.
  static constinit std::atomic<bool> started = false;
  state();
  if (!started.load(std::memory_order_acquire) && !started.exchange(true)) observe::startListeners();
}

OffloadPolicy offloadPolicy() { return state().policy; }

void registerLibrary(const void *key, std::shared_ptr<Library> library) {
  start();
  if (state().policy == OffloadPolicy::Disabled || state().refusal) return;
  library->binary = HostBinary::containing(HostAddress(key)).value_or(HostBinary{});
  std::ranges::sort(library->kernels, {}, &Library::Function::host);
  // Now, and not at the first construct: a driver that starts later would end before the program's destructors.
  try {
    state().roster.admit(library->images);
  } catch (const Error &failure) {
    fail(failure.kind(), "{}: {}", library->binary.path, failure.what());
  }

  const std::lock_guard guard(state().lock);
  if (library->requiresSharedMemory) state().requiresSharedMemory = true;
  if (library->requiresSharedMemory || !library->variables.empty()) forgetReadiness();
  state().libraries.emplace_back(key, std::move(library));
}

void unregisterLibrary(const void *key) {
  if (state().refusal) return;
  std::shared_ptr<Library> library;
  bool forget = false;
  {
    const std::lock_guard guard(state().lock);
    auto &libraries = state().libraries;
    const auto found = std::find_if(libraries.rbegin(), libraries.rend(), [&](auto &row) { return row.first == key; });
    if (found == libraries.rend()) return;
    library = found->second;
    // The executable goes only with the process, and until the end other threads and handlers may use its code.
    if (library->binary.isExecutable) state().exiting = true;
    forget = !state().exiting;
    if (forget) libraries.erase(std::prev(found.base()));
  }
  if (forget) {
    const std::lock_guard guard(library->unloading);
    library->unloaded = true;
  }
  for (OffloadDevice *device : openDevices()) {
    device->images.unload(*library, forget);
    if (!forget) continue;
    device->environment.outlive(library->binary.extent);
    device->allocations.outlive(library->binary.extent);
  }
  if (forget && observe::listening()) observe::emit(observe::LibraryUnloading{library->binary.extent});
}

bool exiting() { return state().exiting; }

bool requiresSharedMemory() { return state().requiresSharedMemory; }

std::vector<DeviceId> devicesOf(std::string_view pluginName) {
  start();
  return state().roster.admitAll(pluginName);
}

const char *pluginNameOf(DeviceId id) { return state().roster.pluginNameOf(id); }

std::string explainMissingDevices() {
  const std::string reasons = state().roster.explain();
  return reasons.empty() ? "the program has no device code; build it with the flags that 'ferry flags' prints"
                         : reasons.substr(1);
}

std::vector<OffloadDevice *> openDevices() { return state().roster.opened(); }

OffloadDevice &detail::prepareDevice(DeviceId id) {
  start();
  if (const char *reason = state().refusal) fail(Error::Kind::Program, "this child process cannot offload\n{}", reason);
  const int count = deviceCount();
  if (number(id) < 0 || number(id) >= count)
    fail(Error::Kind::Program, "there is no device {}\n{}", number(id),
         count == 0 ? explainMissingDevices()
                    : fmt::format("the devices are 0 to {}, and the host is {}", count - 1, count));

  OffloadDevice &device = state().roster.open(id);
  for (std::unique_lock guard(state().lock);;) {
    const std::uint64_t generation = state().generation;
    guard.unlock();
    if (requiresSharedMemory()) {
      if (!device.device.info().reachesHostMemory)
        fail(Error::Kind::Unavailable, "the program requires unified_shared_memory, which device {} ({}) lacks",
             number(id), device.device.info().name);
      device.environment.shareHostMemory();
    }
    // Any construct may name a variable, so their images cannot wait for a kernel to need them.
    for (const auto &library : librariesWhere([](const Library &library) { return !library.variables.empty(); }))
      device.images.load(library, count);
    guard.lock();
    if (generation != state().generation) continue;
    readyDevices[number(id)] = &device;
    return device;
  }
}

LoadedKernel detail::resolveKernel(OffloadDevice &device, HostAddress host) {
  // The regions of a template may be in several libraries under one address.
  const auto libraries = librariesWhere([&](const Library &library) { return findKernel(library, host) != nullptr; });
  for (const auto &library : libraries) {
    const LoadedKernel loaded = device.images.resolve(library, *findKernel(*library, host), deviceCount());
    if (loaded.kernel) return loaded;
  }
  if (libraries.empty())
    fail(Error::Kind::Unavailable, "this region's device code was not registered\nlink with the offload flags too");
  fail(Error::Kind::Unavailable, "{} has no image that device {} ({}, {}) can run{}", libraries.front()->binary.path,
       number(device.device.id()), device.device.info().name, device.device.info().architecture,
       state().roster.explain());
}

} // namespace ferry::platform
