#pragma once

#include <sys/single_threaded.h>

#include <atomic>
#include <cstdint>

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
    if (const Holder holder = take(); holder != nobody) [[unlikely]]
      lockContended(holder);
  }
  bool try_lock() { return take() == nobody; }
  void unlock() { holder_.store(nobody, std::memory_order_release); }

  // For the child of a fork. A lock that another thread held then will never be let go, and what it guards is in
  // doubt, so meeting it ends the child with a message.
  static void enterChild() { thisProcess = thisProcess % UINT8_MAX + 1; }

private:
  using Holder = std::uint8_t;
  static constexpr Holder nobody = 0;

  Holder take() {
    if (!__libc_single_threaded) return holder_.exchange(thisProcess, std::memory_order_acquire);
    // No other thread exists, and one that is started later sees this store.
    const Holder holder = holder_.load(std::memory_order_relaxed);
    holder_.store(thisProcess, std::memory_order_relaxed);
    return holder;
  }
  [[gnu::noinline]] void lockContended(Holder holder);

  static inline constinit Holder thisProcess = 1;
  std::atomic<Holder> holder_ = nobody;
};

inline constexpr const char *forkedWhileBusy =
    "another thread was in the middle of a construct; fork while no other thread offloads";

} // namespace ferry
