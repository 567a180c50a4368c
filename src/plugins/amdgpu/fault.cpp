#include "amdgpu/fault.h"

#include "support/fail.h"
#include "support/spin_lock.h"

#include <utility>

namespace ferry::amdgpu {
namespace {

// A handler cannot be taken back, so it finds the open GPUs through this list.
constinit SpinLock listLock;
constinit Fault *firstFault = nullptr;

const char *describeReason(std::uint32_t reasons) {
  if (reasons & HSA_AMD_MEMORY_FAULT_PAGE_NOT_PRESENT) return "the GPU has no such page";
  if (reasons & HSA_AMD_MEMORY_FAULT_READ_ONLY) return "the page is read-only";
  if (reasons & HSA_AMD_MEMORY_FAULT_NX) return "the page holds no code";
  if (reasons & HSA_AMD_MEMORY_FAULT_HOST_ONLY) return "the page is the host's alone";
  if (reasons & (HSA_AMD_MEMORY_FAULT_DRAMECC | HSA_AMD_MEMORY_FAULT_SRAMECC)) return "the memory is faulty";
  if (reasons & HSA_AMD_MEMORY_FAULT_HANG) return "the GPU hung and was reset";
  return "ROCr gives no reason";
}

} // namespace

Fault::Fault(const Api &api, hsa_agent_t agent) : api_(api), agent_(agent) {
  const std::lock_guard guard(listLock);
  next_ = std::exchange(firstFault, this);
}

Fault::~Fault() {
  const std::lock_guard guard(listLock);
  Fault **link = &firstFault;
  while (*link != this) link = &(*link)->next_;
  *link = next_;
}

void Fault::listen(const Api &api) {
  // Old releases take one handler only. Without it, ROCr prints the fault and aborts.
  const hsa_status_t status = api.hsa_amd_register_system_event_handler.unchecked(onSystemEvent, nullptr);
  if (status != HSA_STATUS_ERROR) api.hsa_amd_register_system_event_handler.check(status);
}

void Fault::onQueueError(hsa_status_t status, hsa_queue_t *, void *fault) {
  auto &self = *static_cast<Fault *>(fault);
  self.record("the GPU stopped its queue: " + self.api_.describe(status));
}

hsa_status_t Fault::onSystemEvent(const hsa_amd_event_t *event, void *) {
  if (event->event_type != HSA_AMD_GPU_MEMORY_FAULT_EVENT) return HSA_STATUS_ERROR;
  const auto &details = event->memory_fault;
  const std::lock_guard guard(listLock);
  bool ours = false;
  for (const Fault *fault = firstFault; fault; fault = fault->next_)
    ours |= fault->agent_.handle == details.agent.handle && fault->streamsWithKernels > 0;
  if (!ours) return HSA_STATUS_ERROR;
  // ROCr reports only the first fault of a process, so a later one on another GPU would hang.
  for (Fault *fault = firstFault; fault; fault = fault->next_)
    fault->record(fmt::format("a kernel made an illegal memory access at {:#x}: {}\n"
                              "the usual causes are a pointer to data that is not mapped, and a stack that "
                              "LIBOMPTARGET_STACK_SIZE must enlarge",
                              details.virtual_address, describeReason(details.fault_reason_mask)));
  return HSA_STATUS_SUCCESS;
}

void Fault::record(std::string message) {
  std::call_once(recorded_, [&] {
    message_ = std::move(message);
    happened_.store(true, std::memory_order_release);
  });
}

void Fault::check() const {
  if (happened_.load(std::memory_order_acquire)) [[unlikely]]
    throw Error(Error::Kind::Driver, message_);
}

} // namespace ferry::amdgpu
