#include "amdgpu/signal_chain.h"

namespace ferry::amdgpu {

SignalChain::~SignalChain() {
  // After a fault, a copy engine still watches the signals in flight, and would start if one were used again.
  for (size_t index = length_; index < signals_.size(); ++index) api_.hsa_signal_destroy.unchecked(signals_[index]);
}

hsa_signal_t SignalChain::prepareNext() {
  fault_.check();
  if (length_ == signals_.size())
    signals_.push_back(api_.hsa_signal_create.get<hsa_signal_t>(1, 0, nullptr));
  else
    api_.hsa_signal_store_screlease(signals_[length_], 1);
  return signals_[length_];
}

// A copy that fails leaves its signal negative. What follows it never starts, and blocks a queue that others share.
void SignalChain::checkForFailure() {
  for (size_t index = 0; index < length_; ++index)
    if (api_.hsa_signal_load_scacquire(signals_[index]) < 0)
      fault_.record("hsa_amd_memory_async_copy failed while it was running");
  fault_.check();
}

void SignalChain::await(size_t count) {
  fault_.check();
  if (count == 0) return;
  const auto waitFor = [&](std::uint64_t time, hsa_wait_state_t state) {
    return api_.hsa_signal_wait_scacquire(signals_[count - 1], HSA_SIGNAL_CONDITION_LT, 1, time, state) == 0;
  };
  // Spin through a short operation, then sleep, and wake now and then to look for a failure.
  if (waitFor(2 * millisecond_, HSA_WAIT_STATE_ACTIVE)) return;
  do checkForFailure();
  while (!waitFor(50 * millisecond_, HSA_WAIT_STATE_BLOCKED));
}

bool SignalChain::finished() {
  if (length_ == 0 || api_.hsa_signal_load_scacquire(signals_[length_ - 1]) == 0) return true;
  checkForFailure();
  return false;
}

} // namespace ferry::amdgpu
