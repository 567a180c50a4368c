#pragma once

#include "amdgpu/api.h"

#include <atomic>
#include <mutex>

namespace ferry::amdgpu {

// Whether work on a GPU has failed. ROCr says so on a thread of its own, and the kernel's signal never changes,
// so whoever waits for the GPU looks here too.
class Fault {
public:
  Fault(const Api &api, hsa_agent_t agent);
  Fault(const Fault &) = delete;
  ~Fault();

  // Lets ROCr report memory faults. Once for each start of ROCr.
  static void listen(const Api &api);
  // The callback for a queue whose data is a Fault.
  static void onQueueError(hsa_status_t status, hsa_queue_t *queue, void *fault);

  // The first message stands for all later work on the GPU.
  void record(std::string message);
  void check() const;

  // A memory fault while no stream has a kernel in flight belongs to another library, and is left to ROCr.
  std::atomic<int> streamsWithKernels = 0;

private:
  static hsa_status_t onSystemEvent(const hsa_amd_event_t *event, void *);

  const Api &api_;
  hsa_agent_t agent_;
  Fault *next_;
  std::atomic<bool> happened_ = false;
  std::once_flag recorded_;
  std::string message_;
};

} // namespace ferry::amdgpu
