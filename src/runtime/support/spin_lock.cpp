#include "support/spin_lock.h"

#include "support/report.h"

#include <chrono>
#include <cstdlib>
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

void SpinLock::lockContended(Holder holder) {
  if (holder != thisProcess) {
    report(Severity::Error, {}, std::string("this child process cannot offload\n") + forkedWhileBusy);
    std::abort();
  }
  Backoff backoff;
  do backoff.pause();
  while (holder_.load(std::memory_order_relaxed) != nobody || !try_lock());
}

} // namespace ferry
