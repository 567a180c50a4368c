#include "amdgpu/aql_queue.h"

#include "support/spin_lock.h"

#include <algorithm>
#include <array>
#include <cstring>

namespace ferry::amdgpu {
namespace {

// Copy engines and the host see each other's writes only at system scope.
constexpr std::uint16_t headerOf(hsa_packet_type_t type) {
  return type << HSA_PACKET_HEADER_TYPE | HSA_FENCE_SCOPE_SYSTEM << HSA_PACKET_HEADER_SCACQUIRE_FENCE_SCOPE |
         HSA_FENCE_SCOPE_SYSTEM << HSA_PACKET_HEADER_SCRELEASE_FENCE_SCOPE;
}

} // namespace

AqlQueue::AqlQueue(const Api &api, hsa_agent_t agent, Fault &fault) : api_(api), fault_(fault) {
  const std::uint32_t packets =
      std::min(4096U, api.hsa_agent_get_info.get<std::uint32_t>(agent, HSA_AGENT_INFO_QUEUE_MAX_SIZE));
  api.hsa_queue_create(agent, packets, HSA_QUEUE_TYPE_MULTI, Fault::onQueueError, &fault, UINT32_MAX, UINT32_MAX,
                       &queue_);
}

template <class Packet> void AqlQueue::push(const Packet &packet, std::uint16_t header) {
  std::array<std::uint32_t, 16> words;
  static_assert(sizeof words == sizeof packet);
  std::memcpy(words.data(), &packet, sizeof packet);

  const std::lock_guard guard(lock_);
  const std::uint64_t index = api_.hsa_queue_add_write_index_relaxed(queue_, 1);
  for (Backoff backoff; index - api_.hsa_queue_load_read_index_scacquire(queue_) >= queue_->size; backoff.pause())
    fault_.check();
  auto *slot = static_cast<std::uint32_t *>(queue_->base_address) + index % queue_->size * words.size();
  std::copy(words.begin() + 1, words.end(), slot + 1);
  // The GPU may take the packet as soon as its first word is there.
  std::atomic_ref(*slot).store(words[0] | header, std::memory_order_release);
  api_.hsa_signal_store_screlease(queue_->doorbell_signal, static_cast<hsa_signal_value_t>(index));
}

void AqlQueue::dispatch(const hsa_kernel_dispatch_packet_t &packet) {
  push(packet, headerOf(HSA_PACKET_TYPE_KERNEL_DISPATCH));
}

void AqlQueue::holdUntil(hsa_signal_t signal) {
  push(hsa_barrier_and_packet_t{.dep_signal = {signal}}, headerOf(HSA_PACKET_TYPE_BARRIER_AND));
}

void AqlQueue::signalWhenIdle(hsa_signal_t signal) {
  push(hsa_barrier_and_packet_t{.completion_signal = signal},
       headerOf(HSA_PACKET_TYPE_BARRIER_AND) | 1 << HSA_PACKET_HEADER_BARRIER);
}

} // namespace ferry::amdgpu
