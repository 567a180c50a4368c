#pragma once

#include "observe/construct.h"
#include "support/fail.h"

#include <climits>

namespace ferry::acc {

// The queue that an `async` or `wait` clause names, or none.
class Async {
public:
  // Both interfaces spell `acc_async_default` so. It is the queue that `async` means until the program sets another.
  static constexpr int initialDefault = -3;

  // The other two special values, which the interfaces spell differently.
  struct Spelling {
    int sync, noValue;
  };

  static constexpr Async sync() { return Async(Construct::noQueue); }
  static Async of(std::int64_t argument, Spelling spelling) {
    if (argument == spelling.sync) return sync();
    if (argument == spelling.noValue) return Async(threadDefault);
    if ((argument < 0 && argument != initialDefault) || argument > INT_MAX)
      fail(Error::Kind::Program,
           "{} names no async queue\nuse a number from 0 to {}, acc_async_noval or acc_async_sync", argument, INT_MAX);
    return Async(static_cast<int>(argument));
  }

  static Async byDefault() { return Async(threadDefault); }
  void makeDefault() const { threadDefault = queue_; }

  bool isSync() const { return queue_ == Construct::noQueue; }
  int queue() const { return queue_; }

private:
  constexpr explicit Async(int queue) : queue_(queue) {}

  static inline constinit thread_local int threadDefault = initialDefault;

  int queue_;
};

} // namespace ferry::acc
