#pragma once

#include <pthread.h>

#include <utility>

namespace ferry::acc {

// One `State` for each thread that asks for it. It is freed through a key, since a thread_local's destructor
// would run too early for the constructs in destructors and exit handlers.
template <class State> class PerThread {
public:
  static State *find() { return state; }
  static State &get() { return state ? *state : create(); }

private:
  [[gnu::noinline]] static State &create() {
    static const pthread_key_t key = [] {
      pthread_key_t made{};
      pthread_key_create(&made, [](void *) { delete std::exchange(state, nullptr); });
      return made;
    }();
    state = new State;
    pthread_setspecific(key, state);
    return *state;
  }

  static inline constinit thread_local State *state = nullptr;
};

} // namespace ferry::acc
