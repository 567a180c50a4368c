#pragma once

#include "check/accesses.h"
#include "support/address_hash.h"
#include "support/spin_lock.h"

#include <mutex>

namespace ferry::check {

// Lets the threads of a kernel note their stores side by side. Stores to different bytes do not concern each other, so
// one that repeats an earlier store's code and region needs only a lock of the thread's own.
class StorePermits {
public:
  // False if the thread has no permit for this store.
  bool note(HostRange range, HostAddress code) {
    Holder &holder = own();
    const std::lock_guard guard(holder.lock);
    const Permit &permit = holder.permitFor(code);
    if (permit.code != code || !inProcess(permit.store.region->storage).contains(range)) return false;
    permit.store.note(range);
    return true;
  }

  // These two need the checker's lock. Whoever takes it for anything but a store must revoke first.
  void grant(Accesses::DeviceStore store, HostAddress code) {
    Holder &holder = own();
    const std::lock_guard guard(holder.lock);
    holder.permitFor(code) = {code, store};
    granted_ |= std::uint64_t{1} << (&holder - holders_.data());
  }
  void revoke() {
    for (; granted_ != 0; granted_ &= granted_ - 1) {
      Holder &holder = holders_[std::countr_zero(granted_)];
      const std::lock_guard guard(holder.lock);
      for (Permit &permit : holder.permits) permit.code = {};
    }
  }

private:
  struct Permit {
    HostAddress code;
    Accesses::DeviceStore store;
  };
  struct alignas(64) Holder {
    SpinLock lock;
    std::array<Permit, 8> permits;

    Permit &permitFor(HostAddress code) { return permits[hashOf(code, 3)]; }
  };

  Holder &own() {
    static constinit thread_local Holder *holder = nullptr;
    if (!holder) holder = &holders_[threads_++ % holders_.size()];
    return *holder;
  }

  std::array<Holder, 64> holders_{};
  std::atomic<unsigned> threads_ = 0;
  std::uint64_t granted_ = 0;
};

} // namespace ferry::check
