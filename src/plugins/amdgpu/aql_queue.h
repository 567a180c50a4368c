#pragma once

#include "amdgpu/fault.h"

namespace ferry::amdgpu {

// A ring of packets that the GPU reads. Several streams and threads can share it.
class AqlQueue {
public:
  AqlQueue(const Api &api, hsa_agent_t agent, Fault &fault);
  AqlQueue(const AqlQueue &) = delete;
  ~AqlQueue() { api_.hsa_queue_destroy.unchecked(queue_); }

  hsa_queue_t *handle() const { return queue_; }

  // The packet's header is filled in here.
  void dispatch(const hsa_kernel_dispatch_packet_t &packet);
  // No later packet starts before the signal is zero.
  void holdUntil(hsa_signal_t signal);
  // Lowers the signal when all earlier packets have completed.
  void signalWhenIdle(hsa_signal_t signal);

private:
  template <class Packet> void push(const Packet &packet, std::uint16_t header);

  const Api &api_;
  const Fault &fault_;
  hsa_queue_t *queue_ = nullptr;
  // Doorbells must ring in the order of their packets on some GPUs.
  std::mutex lock_;
};

} // namespace ferry::amdgpu
