// What the checker knows of the process without taking its lock.
#pragma once

#include <ferry/address.h>

#include <atomic>

namespace ferry::check {

class Checker;

// Null until the runtime starts it, and in the child of a fork.
inline constinit std::atomic<Checker *> theChecker = nullptr;
// Some code of the program reports its loads and stores.
inline constinit std::atomic<bool> instrumented = false;
// Changes whenever a kernel starts.
inline constinit std::atomic<std::uint64_t> kernelEpoch = 1;

struct ThreadState {
  bool inChecker = false, inKernel = false;
  // An image's constructors may be running.
  bool loadingImage = false;
};
inline constinit thread_local ThreadState thisThread;

// Finds the OpenMP and offload runtimes, whose blocks are not the program's data.
void findRuntimes();
bool isImageCode(HostAddress code);

} // namespace ferry::check
