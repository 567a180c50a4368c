#include "observe/events.h"

#include "support/spin_lock.h"

#include <mutex>

namespace ferry::observe {

void subscribe(Listener &listener) {
  static constinit SpinLock lock;
  const std::lock_guard guard(lock);
  const size_t count = detail::listenerCount.load();
  detail::listeners.at(count) = &listener;
  if (listener.readsClauses()) detail::clausesAreRead = true;
  detail::listenerCount.store(count + 1);
}

void unsubscribeAll() { detail::listenerCount.store(0); }

} // namespace ferry::observe
