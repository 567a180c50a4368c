#include "hsa/runtime.h"

#include <algorithm>
#include <bit>
#include <cstdio>
#include <cstdlib>

namespace fake::hsa {
namespace {

using Dispatch = hsa_kernel_dispatch_packet_t;

Queue &queueOf(const hsa_queue_t *handle) {
  requireRunning();
  for (Queue &queue : runtime().queues)
    if (&queue.handle == handle) return queue;
  throw Misuse{"there is no such queue", HSA_STATUS_ERROR_INVALID_QUEUE};
}

std::shared_ptr<Operation> oldestIn(const Queue &queue) {
  const auto found = std::ranges::find(runtime().pending, &queue, &Operation::queue);
  return found == runtime().pending.end() ? nullptr : *found;
}

std::uint64_t readIndexOf(const Queue &queue) {
  const auto oldest = oldestIn(queue);
  return oldest ? oldest->index : queue.submitted;
}

// The kernel's signal stays as it is. Unless a handler takes a memory fault, the process ends.
void fault(Queue &queue) {
  runtime().faulted.insert(queue.gpu);
  bool handled = false;
  if (settings().traps && queue.onError) {
    queue.onError(HSA_STATUS_ERROR_EXCEPTION, &queue.handle, queue.errorData);
    handled = true;
  } else {
    hsa_amd_event_t event{};
    event.event_type = HSA_AMD_GPU_MEMORY_FAULT_EVENT;
    event.memory_fault = {agentOf(queue.gpu), 0xbad000, HSA_AMD_MEMORY_FAULT_PAGE_NOT_PRESENT};
    for (const auto &[handler, data] : runtime().eventHandlers) handled |= handler(&event, data) == HSA_STATUS_SUCCESS;
  }
  if (!handled) std::fputs("fake GPU: memory access fault\n", stderr), std::abort();
}

// The hidden arguments of code object version 5 have fixed places after the kernel's own.
void checkHiddenArguments(const std::byte *hidden, const Launch &launch, unsigned dimensions) {
  struct {
    std::array<std::uint32_t, 3> teams;
    std::array<std::uint16_t, 3> threads, remainders;
    std::array<std::uint64_t, 2> reserved;
    std::array<std::uint64_t, 3> offsets;
    std::uint16_t dimensions;
  } start{};
  std::memcpy(&start, hidden, sizeof start);
  require(start.teams == launch.teams && std::ranges::equal(start.threads, launch.threads) &&
              start.dimensions == dimensions && start.remainders == decltype(start.remainders){} &&
              start.offsets == decltype(start.offsets){},
          "the hidden arguments disagree with the packet");
}

// Arguments are read when the kernel starts, not when its packet is written.
Job startKernel(Queue &queue, const Dispatch &packet, const Launch &launch) {
  const Symbol &symbol = runtime().symbols[packet.kernel_object];
  const KernelFacts &facts = symbol.code->image().kernels.at(symbol.name);
  const Region *region = findRegion(bits(packet.kernarg_address), facts.argumentBytes);
  require(region && region->place == Place::Arguments && region->admits(queue.gpu),
          "the arguments are not in argument memory that the GPU can read");
  const auto *words = static_cast<const std::uintptr_t *>(packet.kernarg_address);
  if (facts.hiddenArguments)
    checkHiddenArguments(reinterpret_cast<const std::byte *>(words + facts.arguments), launch, packet.setup);
  return symbol.code->launch(launch, {words, words + facts.arguments}, [&queue] { fault(queue); });
}

Job takeDispatch(Queue &queue, const Dispatch &packet) {
  const Symbol &symbol = runtime().symbols[packet.kernel_object];
  require(symbol.kernel && symbol.gpu == queue.gpu, "the kernel object is not one of this GPU");
  const KernelFacts &facts = symbol.code->image().kernels.at(symbol.name);
  require(packet.setup >= 1 && packet.setup <= 3 && packet.reserved0 == 0 && packet.reserved2 == 0,
          "the packet's dimensions or reserved fields are wrong");
  require(bits(packet.kernarg_address) % 16 == 0, "the arguments are not aligned to 16 bytes");
  require(packet.group_segment_size >= facts.staticSharedBytes && packet.group_segment_size <= 64 << 10,
          "the group segment has a wrong size");
  require(packet.private_segment_size >= facts.privateBytes + (facts.dynamicStack && facts.privateBytes == 0),
          "the private segment is too small");

  Launch launch{.kernel = symbol.name,
                .threads = {packet.workgroup_size_x, packet.workgroup_size_y, packet.workgroup_size_z},
                .dynamicSharedBytes = packet.group_segment_size - facts.staticSharedBytes,
                .stackBytes = packet.private_segment_size};
  const std::array grid{packet.grid_size_x, packet.grid_size_y, packet.grid_size_z};
  for (size_t axis = 0; axis < grid.size(); ++axis) {
    require(launch.threads[axis] > 0 && grid[axis] > 0 && grid[axis] % launch.threads[axis] == 0,
            "the grid is not made of whole work-groups");
    require(axis < packet.setup || grid[axis] == 1, "an unused dimension is not 1");
    launch.teams[axis] = grid[axis] / launch.threads[axis];
  }
  require(size_t{launch.threads[0]} * launch.threads[1] * launch.threads[2] <= facts.maxThreads,
          "the work-group is too large for the kernel");
  countCall("kernel dispatch packet");
  return [=, &queue, started = Job()]() mutable {
    if (!started) started = startKernel(queue, packet, launch);
    return started();
  };
}

void takePacket(Queue &queue) {
  const std::uint64_t index = queue.submitted;
  require(index - readIndexOf(queue) < queue.ring.size(), "the packet overwrites one that is in use");
  ++queue.submitted;
  Dispatch &slot = queue.ring[index % queue.ring.size()];
  const Dispatch packet = slot;
  slot.header = HSA_PACKET_TYPE_INVALID;
  const auto field = [&](int shift, int width) { return packet.header >> shift & ((1 << width) - 1); };
  const int type = field(HSA_PACKET_HEADER_TYPE, 8);
  require(type == HSA_PACKET_TYPE_KERNEL_DISPATCH || type == HSA_PACKET_TYPE_BARRIER_AND,
          "the packet has no valid type");
  require(type == HSA_PACKET_TYPE_BARRIER_AND ||
              (field(HSA_PACKET_HEADER_SCACQUIRE_FENCE_SCOPE, 2) == HSA_FENCE_SCOPE_SYSTEM &&
               field(HSA_PACKET_HEADER_SCRELEASE_FENCE_SCOPE, 2) == HSA_FENCE_SCOPE_SYSTEM),
          "without system fences, copies and the kernel would not see each other's data");

  Operation operation{.gpu = queue.gpu, .completion = packet.completion_signal, .queue = &queue, .index = index};
  // Packets start in order, but only a barrier makes one wait for another's end.
  for (const auto &earlier : runtime().pending)
    if (earlier->queue == &queue && (earlier->holdsQueue || field(HSA_PACKET_HEADER_BARRIER, 1)))
      operation.predecessors.push_back(earlier);
  if (type == HSA_PACKET_TYPE_KERNEL_DISPATCH) {
    operation.job = takeDispatch(queue, packet);
  } else {
    const auto barrier = std::bit_cast<hsa_barrier_and_packet_t>(packet);
    require(barrier.reserved0 == 0 && barrier.reserved1 == 0 && barrier.reserved2 == 0, "reserved fields are not zero");
    std::ranges::copy_if(barrier.dep_signal, std::back_inserter(operation.dependencies), &hsa_signal_t::handle);
    operation.holdsQueue = true;
    operation.job = [] { return true; };
    countCall("barrier packet");
  }
  submit(std::move(operation));
}

} // namespace

void ring(Queue &queue, std::uint64_t index) {
  require(index < queue.reserved, "the doorbell names a packet that was not reserved");
  while (queue.submitted <= index) takePacket(queue);
}

} // namespace fake::hsa

using namespace fake;
using namespace fake::hsa;

hsa_status_t hsa_queue_create(hsa_agent_t agent, uint32_t size, hsa_queue_type32_t type,
                              void (*onError)(hsa_status_t, hsa_queue_t *, void *), void *data, uint32_t, uint32_t,
                              hsa_queue_t **handle) {
  return call(__func__, [&] {
    require(std::has_single_bit(size) && size <= 64, "the size is no power of two within the agent's limit");
    Queue &queue = runtime().queues.emplace_back(Queue{.gpu = gpuOf(agent), .onError = onError, .errorData = data});
    queue.ring.resize(size);
    for (Dispatch &packet : queue.ring) packet.header = HSA_PACKET_TYPE_INVALID;
    queue.handle.type = type;
    queue.handle.base_address = queue.ring.data();
    queue.handle.doorbell_signal = {runtime().signals.add({0, &queue})};
    queue.handle.size = size;
    countResource("queue", 1);
    *handle = &queue.handle;
  });
}

hsa_status_t hsa_queue_destroy(hsa_queue_t *handle) {
  return releasingCall(__func__, [&] {
    Queue &queue = queueOf(handle);
    require(!oldestIn(queue) || runtime().faulted.contains(queue.gpu), "the queue still has packets");
    runtime().pending.remove_if([&](const auto &operation) { return operation->queue == &queue; });
    runtime().signals.remove(handle->doorbell_signal.handle);
    countResource("queue", -1);
    runtime().queues.remove_if([&](const Queue &each) { return &each == &queue; });
  });
}

uint64_t hsa_queue_add_write_index_relaxed(const hsa_queue_t *handle, uint64_t count) {
  return enter(__func__, uint64_t{0}, [&] { return (queueOf(handle).reserved += count) - count; });
}

uint64_t hsa_queue_load_read_index_scacquire(const hsa_queue_t *handle) {
  return enter(__func__, uint64_t{0}, [&] {
    const Queue &queue = queueOf(handle);
    const std::uint64_t index = readIndexOf(queue);
    // A writer that finds the ring full has to ask again.
    if (const auto oldest = oldestIn(queue); oldest && queue.reserved - index > queue.ring.size()) drive(*oldest);
    return index;
  });
}
