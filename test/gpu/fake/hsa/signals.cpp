#include "hsa/runtime.h"

#include <algorithm>
#include <utility>

namespace fake::hsa {
namespace {

std::shared_ptr<Operation> producerOf(hsa_signal_t signal) {
  for (const auto &operation : runtime().pending)
    if (operation->completion.handle == signal.handle) return operation;
  return nullptr;
}

bool isAwaited(hsa_signal_t signal) {
  return std::ranges::any_of(runtime().pending, [&](const auto &operation) {
    return std::ranges::count(operation->dependencies, signal.handle, &hsa_signal_t::handle) > 0;
  });
}

hsa_signal_value_t driveAndRead(hsa_signal_t signal) {
  if (const auto producer = producerOf(signal)) drive(*producer);
  return runtime().signals[signal.handle].value;
}

} // namespace

void submit(Operation operation) {
  for (const hsa_signal_t signal : operation.dependencies) runtime().signals[signal.handle];
  if (operation.completion.handle) {
    Signal &signal = runtime().signals[operation.completion.handle];
    require(signal.value == 1 && !producerOf(operation.completion), "the completion signal will not end at zero");
    signal.polled = false;
  }
  runtime().pending.push_back(std::make_shared<Operation>(std::move(operation)));
}

bool drive(Operation &operation) {
  for (const auto &earlier : operation.predecessors)
    if (const auto predecessor = earlier.lock(); predecessor && !drive(*predecessor)) return false;
  for (const hsa_signal_t signal : operation.dependencies)
    if (!operation.done && driveAndRead(signal) != 0) return false;
  if (operation.done) return true;
  if (runtime().faulted.contains(operation.gpu) || std::exchange(operation.running, true)) return false;
  try {
    operation.done = operation.job();
  } catch (const Misuse &misuse) {
    reportMisuse("queued work", misuse);
    operation.done = true;
  }
  operation.running = false;
  if (!operation.done) return false;
  if (operation.completion.handle) --runtime().signals[operation.completion.handle].value;
  runtime().pending.remove_if([](const auto &each) { return each->done; });
  return true;
}

} // namespace fake::hsa

using namespace fake;
using namespace fake::hsa;

hsa_status_t hsa_signal_create(hsa_signal_value_t value, uint32_t count, const hsa_agent_t *consumers,
                               hsa_signal_t *signal) {
  return call(__func__, [&] {
    require(count == 0 || consumers, "the consumers are missing");
    *signal = {runtime().signals.add({value})};
  });
}

hsa_status_t hsa_signal_destroy(hsa_signal_t signal) {
  return releasingCall(__func__, [&] {
    require(!producerOf(signal) && !isAwaited(signal), "queued work still uses the signal");
    runtime().signals.remove(signal.handle);
  });
}

hsa_signal_value_t hsa_signal_load_scacquire(hsa_signal_t handle) {
  return enter(__func__, hsa_signal_value_t{0}, [&] {
    requireRunning();
    Signal &signal = runtime().signals[handle.handle];
    return std::exchange(signal.polled, true) ? driveAndRead(handle) : signal.value;
  });
}

void hsa_signal_store_screlease(hsa_signal_t handle, hsa_signal_value_t value) {
  enter(__func__, 0, [&] {
    requireRunning();
    Signal &signal = runtime().signals[handle.handle];
    if (signal.doorbellOf) return ring(*signal.doorbellOf, value), 0;
    require(!producerOf(handle) && !isAwaited(handle), "queued work still uses the signal");
    signal.value = value;
    return 0;
  });
}

// A wait may end early, and this one does whenever it would have to block.
hsa_signal_value_t hsa_signal_wait_scacquire(hsa_signal_t signal, hsa_signal_condition_t condition,
                                             hsa_signal_value_t compared, uint64_t timeout, hsa_wait_state_t) {
  return enter(__func__, hsa_signal_value_t{0}, [&] {
    requireRunning();
    require(condition == HSA_SIGNAL_CONDITION_LT, "the fake knows one condition only");
    require(timeout != UINT64_MAX, "after a fault, a wait without a timeout would never end");
    const hsa_signal_value_t value = driveAndRead(signal);
    if (value >= compared) letOthersRun();
    return value;
  });
}
