// A fake libcuda, written from the documentation in cuda.h.
#pragma once

#include "machine/loaded_code.h"

#include <cuda.h>

#include <deque>

namespace fake::cuda {

// The primary context of a device.
struct Context {
  int gpu;
  int retained = 0;
  // After a fault, every call in the context returns its error, and no queued work runs.
  CUresult fault = CUDA_SUCCESS;
  std::size_t stackBytes = 1024, heapBytes = 8 << 20;
  std::set<int> peers;
  bool launched = false;
};

struct Stream {
  Context *context;
  std::deque<Job> jobs;
  std::uint64_t submitted = 0, completed = 0;
  bool busy = false, polled = false;
};

struct Event {
  Context *context;
  std::shared_ptr<Stream> stream;
  std::uint64_t position = 0;
};

struct Function {
  Context *context;
  std::shared_ptr<LoadedCode> code;
  std::string name;
  KernelFacts facts;
  std::size_t dynamicSharedLimit;
};

struct Module {
  Context *context;
  std::shared_ptr<LoadedCode> code;
  std::map<std::string, std::uint64_t> functions;
};

struct Driver {
  bool initialised = false, shutDown = false;
  std::vector<int> visible;
  std::array<Context, 16> contexts{};
  Handles<std::shared_ptr<Stream>> streams{"stream", CUDA_ERROR_INVALID_HANDLE};
  Handles<Event> events{"event", CUDA_ERROR_INVALID_HANDLE};
  Handles<Module> modules{"module", CUDA_ERROR_INVALID_HANDLE};
  Handles<Function> functions{"function", CUDA_ERROR_INVALID_HANDLE};
};

Driver &driver();
int capability();
int attribute(CUdevice_attribute which);

inline std::uint64_t bits(const void *handle) { return reinterpret_cast<std::uintptr_t>(handle); }
template <class Handle> Handle handleOf(std::uint64_t bits) { return reinterpret_cast<Handle>(bits); }

Context &contextOf(CUcontext handle);
Context &current();
// The stream, which has to be one of the current context.
Stream &currentStream(CUstream handle);
void enqueue(Stream &stream, Job job);

// A call that does nothing when it is made to fail.
template <class Body> CUresult call(const char *name, Body body) {
  return enter(name, CUDA_ERROR_INVALID_VALUE, [&]() -> CUresult {
    if (driver().shutDown) return CUDA_ERROR_DEINITIALIZED;
    require(driver().initialised, "cuInit has not been called", CUDA_ERROR_NOT_INITIALIZED);
    if (stepFails(name)) return CUDA_ERROR_UNKNOWN;
    if constexpr (std::is_void_v<decltype(body())>)
      return body(), CUDA_SUCCESS;
    else
      return body();
  });
}

// The same, in the thread's context.
template <class Body> CUresult callInContext(const char *name, Body body) {
  return call(name, [&]() -> CUresult {
    if (current().fault != CUDA_SUCCESS) return current().fault;
    if constexpr (std::is_void_v<decltype(body())>)
      return body(), CUDA_SUCCESS;
    else
      return body();
  });
}

// A call that gives a resource back. It does so even when it fails, or the caller could not avoid a leak.
template <class Body> CUresult releasingCall(const char *name, Body body) {
  return enter(name, CUDA_ERROR_INVALID_VALUE, [&] {
    if (driver().shutDown) return CUDA_ERROR_DEINITIALIZED;
    body();
    return stepFails(name) ? CUDA_ERROR_UNKNOWN : CUDA_SUCCESS;
  });
}

} // namespace fake::cuda
