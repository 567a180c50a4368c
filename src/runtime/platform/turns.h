#pragma once

#include <atomic>
#include <chrono>
#include <mutex>

namespace ferry {

// Lets threads take turns at slow work that calls the dynamic loader, so that it is usually done once.
// It is no lock: a thread inside `dlopen` may offload while the thread that has the turn waits for the loader,
// so a waiter goes ahead after a while. The work must be safe to do twice, and publish its result under a lock.
class Turns {
public:
  class Turn {
  public:
    explicit Turn(Turns &turns) {
      ++inProgress;
      // The system clock, since the sanitizers do not know the wait on the steady one.
      held_ = std::unique_lock(turns.mutex_, std::chrono::system_clock::now() + std::chrono::seconds(2));
    }
    Turn(const Turn &) = delete;
    ~Turn() {
      held_ = {};
      --inProgress;
    }

  private:
    std::unique_lock<std::recursive_timed_mutex> held_;
  };

  static bool anyInProgress() { return inProgress != 0; }

private:
  static inline constinit std::atomic<int> inProgress = 0;
  std::recursive_timed_mutex mutex_;
};

} // namespace ferry
