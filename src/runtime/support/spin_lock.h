#pragma once

#include <atomic>

namespace ferry {

// Waits a little longer at each call: first on the core, then by yielding it, then asleep.
class Backoff {
public:
  [[gnu::noinline]] void pause();

private:
  unsigned rounds_ = 0;
};

// For sections of tens of nanoseconds, where a mutex's second atomic operation is a large part of the cost.
// Waiters back off, so under contention the guarded data stays in one core's cache for many turns.
class SpinLock {
public:
  void lock() {
    if (held_.exchange(true, std::memory_order_acquire)) [[unlikely]]
      lockContended();
  }
  bool try_lock() { return !held_.exchange(true, std::memory_order_acquire); }
  void unlock() { held_.store(false, std::memory_order_release); }

private:
  [[gnu::noinline]] void lockContended();

  std::atomic<bool> held_ = false;
};

} // namespace ferry
