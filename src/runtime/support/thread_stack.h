#pragma once

#include <ferry/address.h>

#include <pthread.h>

namespace ferry {

// The calling thread's stack, or an empty range. Slow: for the main thread, the C library reads /proc.
inline HostRange threadStack() {
  pthread_attr_t attributes;
  if (pthread_getattr_np(pthread_self(), &attributes) != 0) return {};
  void *lowest = nullptr;
  std::size_t bytes = 0;
  pthread_attr_getstack(&attributes, &lowest, &bytes);
  pthread_attr_destroy(&attributes);
  return HostRange::of(HostAddress(lowest), bytes);
}

} // namespace ferry
