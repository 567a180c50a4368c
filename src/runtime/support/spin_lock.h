#pragma once

#include <sys/single_threaded.h>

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
    if (!try_lock()) [[unlikely]]
      lockContended();
  }
  bool try_lock() {
    if (!__libc_single_threaded) return !held_.exchange(true, std::memory_order_acquire);
    // No other thread exists, and one that is started later sees these stores.
    const bool wasHeld = held_.load(std::memory_order_relaxed);
    held_.store(true, std::memory_order_relaxed);
    return !wasHeld;
  }
  void unlock() { held_.store(false, std::memory_order_release); }

private:
  [[gnu::noinline]] void lockContended();

  std::atomic<bool> held_ = false;
};

} // namespace ferry
