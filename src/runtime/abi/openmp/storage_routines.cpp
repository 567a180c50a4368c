// The routines that allocate device memory, and that ask about the table or add to it.
#include "abi/openmp/routine.h"
#include "observe/events.h"
#include "support/fail.h"

#include <llvm/ADT/DenseSet.h>

using namespace ferry;
using namespace ferry::openmp;
using plugin::MemoryKind;

namespace {

// What the routines have allocated on the initial device, so that a wrong pointer never reaches `free`.
class HostAllocations {
public:
  [[gnu::noinline]] static void *allocate(size_t bytes) {
    std::unique_ptr<void, decltype(&std::free)> memory(bytes != 0 ? std::malloc(bytes) : nullptr, std::free);
    const std::lock_guard guard(lock);
    if (memory) live().insert(memory.get());
    return memory.release();
  }

  [[gnu::noinline]] static void release(const Construct &construct, void *memory) {
    const std::lock_guard guard(lock);
    if (static_cast<std::intptr_t>(HostAddress(memory).bits()) < 0 || !live().erase(memory))
      fail(Error::Kind::Program,
           "{} cannot free {} on the host\nit was freed before, or the program did not allocate it on this device",
           construct.name, memory);
    std::free(memory);
  }

private:
  static llvm::DenseSet<void *> &live() {
    static auto *set = new llvm::DenseSet<void *>;
    return *set;
  }
  static inline constinit SpinLock lock;
};

[[gnu::flatten]] void *allocate(const char *name, const void *caller, size_t bytes, int number, MemoryKind kind) {
  return runRoutine<void *>(name, caller, number, nullptr, [&](const Construct &construct) {
    OffloadDevice *device = deviceForRoutine(number);
    return device ? device->allocations.allocate(construct, bytes, kind).pointer() : HostAllocations::allocate(bytes);
  });
}

[[gnu::flatten]] void release(const char *name, const void *caller, void *memory, int number, MemoryKind kind) {
  if (!memory) return;
  runRoutine(name, caller, number, failed, [&](const Construct &construct) {
    if (OffloadDevice *device = deviceForRoutine(number))
      device->allocations.release(construct, DeviceAddress(memory), kind);
    else
      HostAllocations::release(construct, memory);
    return succeeded;
  });
}

void *mappedPointer(const void *host, int number) {
  OffloadDevice *device = deviceForRoutine(number);
  if (!device) return const_cast<void *>(host);
  const HostAddress address(host);
  if (observe::listening()) observe::emit(observe::AddressGiven{device->device.id(), address});
  return device->environment.deviceAddressOf(address).pointer();
}

HostRange checkedRange(const Construct &construct, const void *begin, size_t bytes) {
  const auto range = HostRange::of(HostAddress(begin), bytes);
  if (!begin) fail(Error::Kind::Program, "{} was given a null pointer", construct.name);
  if (range.end < range.begin || (bytes >> 62) != 0)
    fail(Error::Kind::Program, "{} was given {} bytes at {}, which run past the end of memory", construct.name, bytes,
         begin);
  return range;
}

OffloadDevice &otherThanHost(const Construct &construct, int number) {
  OffloadDevice *device = deviceForRoutine(number);
  if (!device) fail(Error::Kind::Program, "{} needs a device other than the host", construct.name);
  return *device;
}

} // namespace

// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are names
#define FERRY_ALLOCATOR(allocateName, releaseName, kind)                                                               \
  FERRY_EXPORT void *allocateName(size_t bytes, int device) noexcept {                                                 \
    return allocate(FERRY_THIS_ROUTINE, bytes, device, kind);                                                          \
  }                                                                                                                    \
  FERRY_EXPORT void releaseName(void *memory, int device) noexcept {                                                   \
    release(FERRY_THIS_ROUTINE, memory, device, kind);                                                                 \
  }

// NOLINTEND(bugprone-macro-parentheses)
FERRY_ALLOCATOR(omp_target_alloc, omp_target_free, MemoryKind::Device)
FERRY_ALLOCATOR(llvm_omp_target_alloc_device, llvm_omp_target_free_device, MemoryKind::Device)
FERRY_ALLOCATOR(llvm_omp_target_alloc_host, llvm_omp_target_free_host, MemoryKind::PinnedHost)
FERRY_ALLOCATOR(llvm_omp_target_alloc_shared, llvm_omp_target_free_shared, MemoryKind::Shared)

FERRY_EXPORT void *llvm_omp_target_lock_mem(void *memory, size_t bytes, int number) noexcept {
  if (bytes == 0) return nullptr;
  return runRoutine<void *>(FERRY_THIS_ROUTINE, number, nullptr, [&](const Construct &construct) {
    return otherThanHost(construct, number).allocations.pin(checkedRange(construct, memory, bytes)).pointer();
  });
}

FERRY_EXPORT void llvm_omp_target_unlock_mem(void *memory, int number) noexcept {
  runRoutine(FERRY_THIS_ROUTINE, number, failed, [&](const Construct &construct) {
    otherThanHost(construct, number).allocations.unpin(HostAddress(memory));
    return succeeded;
  });
}

FERRY_EXPORT [[gnu::flatten]] int omp_target_is_present(const void *host, int number) noexcept {
  return runRoutine(FERRY_THIS_ROUTINE, number, 0,
                    [&](const Construct &) { return host && mappedPointer(host, number) ? 1 : 0; });
}

FERRY_EXPORT [[gnu::flatten]] void *omp_get_mapped_ptr(const void *host, int number) noexcept {
  return runRoutine<void *>(FERRY_THIS_ROUTINE, number, nullptr,
                            [&](const Construct &) { return host ? mappedPointer(host, number) : nullptr; });
}

FERRY_EXPORT int omp_target_is_accessible(const void *memory, size_t bytes, int number) noexcept {
  if (!memory) return 0;
  return runRoutine(FERRY_THIS_ROUTINE, number, 0, [&](const Construct &construct) -> int {
    OffloadDevice *device = deviceForRoutine(number);
    return !device || device->environment.sharesHostMemory() ||
           device->allocations.holds(checkedRange(construct, memory, bytes));
  });
}

FERRY_EXPORT [[gnu::flatten]] int omp_target_associate_ptr(const void *host, const void *storage, size_t bytes,
                                                           size_t offset, int number) noexcept {
  return runRoutine(FERRY_THIS_ROUTINE, number, failed, [&](const Construct &construct) {
    OffloadDevice &device = otherThanHost(construct, number);
    checkedRange(construct, storage, offset);
    if (bytes == 0) fail(Error::Kind::Program, "{} was given a size of zero", construct.name);
    device.environment.associate(construct, checkedRange(construct, host, bytes), DeviceAddress(storage) + offset,
                                 Entry::Owner::Program, {});
    return succeeded;
  });
}

FERRY_EXPORT [[gnu::flatten]] int omp_target_disassociate_ptr(const void *host, int number) noexcept {
  return runRoutine(FERRY_THIS_ROUTINE, number, failed, [&](const Construct &construct) {
    otherThanHost(construct, number)
        .environment.disassociate(construct, checkedRange(construct, host, 1).begin, Entry::Owner::Program);
    return succeeded;
  });
}
