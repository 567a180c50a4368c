// A fake ROCr, written from the documentation in hsa.h and hsa_ext_amd.h and from LLVM's AMDGPUUsage.
#pragma once

#include "machine/loaded_code.h"

#include <hsa/hsa.h>
#include <hsa/hsa_ext_amd.h>

#include <cstring>
#include <list>

namespace fake::hsa {

constexpr int cpu = -1;

struct Queue;

// A packet or a copy. It runs only when somebody waits for it, directly or through others.
struct Operation {
  int gpu;
  Job job;
  hsa_signal_t completion{};
  std::vector<hsa_signal_t> dependencies;
  std::vector<std::weak_ptr<Operation>> predecessors;
  Queue *queue = nullptr; // null for a copy
  std::uint64_t index = 0;
  bool holdsQueue = false, running = false, done = false;
};

struct Signal {
  hsa_signal_value_t value;
  Queue *doorbellOf = nullptr;
  bool polled = false;
};

struct Queue {
  hsa_queue_t handle{};
  int gpu;
  void (*onError)(hsa_status_t, hsa_queue_t *, void *);
  void *errorData;
  std::vector<hsa_kernel_dispatch_packet_t> ring;
  std::uint64_t reserved = 0, submitted = 0;
};

struct Symbol {
  std::shared_ptr<LoadedCode> code;
  std::string name;
  int gpu;
  bool kernel;
};

struct Executable {
  std::shared_ptr<LoadedCode> code;
  hsa_code_object_reader_t reader{};
  int gpu = cpu;
  bool frozen = false;
  std::map<std::string, std::uint64_t> symbols;
};

struct Reader {
  const void *bytes;
  std::string copy;
};

struct Runtime {
  int users = 0;
  bool exited = false;
  std::vector<int> visible;
  std::set<int> faulted;
  std::vector<std::pair<hsa_amd_system_event_callback_t, void *>> eventHandlers;
  Handles<Signal> signals{"signal", HSA_STATUS_ERROR_INVALID_SIGNAL};
  Handles<Reader> readers{"code object reader", HSA_STATUS_ERROR_INVALID_CODE_OBJECT_READER};
  Handles<Executable> executables{"executable", HSA_STATUS_ERROR_INVALID_EXECUTABLE};
  Handles<Symbol> symbols{"symbol", HSA_STATUS_ERROR_INVALID_EXECUTABLE_SYMBOL};
  std::list<Queue> queues;
  std::list<std::shared_ptr<Operation>> pending;
};

Runtime &runtime();
// Such as gfx90a:sramecc+:xnack-.
std::string targetId();
hsa_agent_t agentOf(int gpu);
// A GPU's number, or `cpu`.
int numberOf(hsa_agent_t agent);
int gpuOf(hsa_agent_t agent);

void submit(Operation operation);
// Runs the operation and what it depends on, as far as that goes without waiting.
bool drive(Operation &operation);
// Takes the queue's packets up to that index.
void ring(Queue &queue, std::uint64_t index);

inline std::uintptr_t bits(const void *pointer) { return reinterpret_cast<std::uintptr_t>(pointer); }
template <class Value> void put(void *result, Value value) { std::memcpy(result, &value, sizeof value); }

inline void requireRunning() {
  require(!runtime().exited, "the runtime's static objects are gone", HSA_STATUS_ERROR_NOT_INITIALIZED);
  require(runtime().users > 0, "hsa_init has not been called", HSA_STATUS_ERROR_NOT_INITIALIZED);
}

// A call that does nothing when it is made to fail.
template <class Body> hsa_status_t call(const char *name, Body body) {
  return enter(name, HSA_STATUS_ERROR_INVALID_ARGUMENT, [&]() -> hsa_status_t {
    requireRunning();
    if (stepFails(name)) return HSA_STATUS_ERROR_FATAL;
    if constexpr (std::is_void_v<decltype(body())>)
      return body(), HSA_STATUS_SUCCESS;
    else
      return body();
  });
}

// A call that gives a resource back. It does so even when it fails, or the caller could not avoid a leak.
template <class Body> hsa_status_t releasingCall(const char *name, Body body) {
  return enter(name, HSA_STATUS_ERROR_INVALID_ARGUMENT, [&] {
    requireRunning();
    body();
    return stepFails(name) ? HSA_STATUS_ERROR_FATAL : HSA_STATUS_SUCCESS;
  });
}

} // namespace fake::hsa
