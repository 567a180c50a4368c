#include "support/spin_lock.h"

#include <chrono>
#include <thread>

namespace ferry {
namespace {

constexpr unsigned spinningRounds = 5, yieldingRounds = 30;

void relax() {
#if defined(__x86_64__)
  __builtin_ia32_pause();
#else
  std::atomic_signal_fence(std::memory_order_seq_cst);
#endif
}

} // namespace

void Backoff::pause() {
  if (rounds_ < spinningRounds) {
    for (unsigned spins = 32U << rounds_++; spins > 0; --spins) relax();
  } else if (rounds_ < spinningRounds + yieldingRounds) {
    ++rounds_;
    std::this_thread::yield();
  } else {
    std::this_thread::sleep_for(std::chrono::microseconds(20));
  }
}

void SpinLock::lockContended() {
  Backoff backoff;
  do backoff.pause();
  while (held_.load(std::memory_order_relaxed) || held_.exchange(true, std::memory_order_acquire));
}

} // namespace ferry
