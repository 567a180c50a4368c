// The runtime routines that deal in device addresses. gfortran's programs call them as C functions.
#include "abi/openacc/common/call.h"
#include "abi/openacc/gcc/context.h"
#include "device/transfer_plan.h"
#include "mapping/mapping_errors.h"
#include "platform/memory_routines.h"
#include "support/copy_bytes.h"

#include <cstdlib>
namespace ferry::acc::gcc {
namespace {

using plugin::Direction;

void requireAddresses(const Construct &construct, const void *first, const void *second) {
  if (!first || !second) fail(Error::Kind::Program, "{} was given a null pointer", construct.name);
}

// Null if there is nothing left to do.
Accelerator *startCopy(Construct &construct, void *to, const void *from, size_t bytes, Async async) {
  if (bytes == 0) return nullptr;
  requireAddresses(construct, to, from);
  construct.nowait = !async.isSync();
  construct.queue = async.queue();
  Accelerator *accelerator = prepareAccelerator(construct);
  if (!accelerator) copyBytes(to, from, bytes);
  return accelerator;
}

template <class Submit> void runCopy(Accelerator &accelerator, const Construct &construct, Async async, Submit submit) {
  const bool observed = observe::listening();
  if (observed) observe::emit(observe::ConstructRan{observe::Phase::Begin, construct, nullptr, nullptr});
  accelerator.run(async, submit);
  if (observed) observe::emit(observe::ConstructRan{observe::Phase::End, construct, nullptr, nullptr});
}

void transfer(Construct construct, Direction direction, void *to, void *from, size_t bytes, int async) noexcept {
  orAbort(construct, [&] {
    Accelerator *accelerator = startCopy(construct, to, from, bytes, asyncOf(async));
    if (!accelerator) return;
    if (direction == Direction::ToHost) std::swap(to, from);
    const plugin::Copy copy{HostAddress(from), DeviceAddress(to), bytes};
    runCopy(*accelerator, construct, asyncOf(async), [&](plugin::Queue &queue) {
      if (!observe::listening()) return queue.copy({direction, {&copy, 1}, {}});
      TransferPlan plan;
      plan.setObserved(true);
      plan.add(direction, copy, Name());
      plan.submit(queue, construct);
    });
  });
}

void copyWithinDevice(Construct construct, void *to, void *from, size_t bytes, int async) noexcept {
  orAbort(construct, [&] {
    Accelerator *accelerator = startCopy(construct, to, from, bytes, asyncOf(async));
    if (!accelerator) return;
    runCopy(*accelerator, construct, asyncOf(async), [&](plugin::Queue &queue) {
      observe::Transferred event{.phase = observe::Phase::Begin,
                                 .construct = construct,
                                 .purpose = observe::Transferred::Purpose::Data,
                                 .fromDevice = construct.device,
                                 .toDevice = construct.device,
                                 .from = DeviceAddress(from).bits(),
                                 .to = DeviceAddress(to).bits(),
                                 .bytes = bytes};
      if (observe::listening()) observe::emit(event);
      if (!queue.copyFromDevice(DeviceAddress(to), accelerator->device().device.driver(), DeviceAddress(from), bytes))
        fail(Error::Kind::Driver, "the device cannot copy within its own memory");
      event.phase = observe::Phase::End;
      if (observe::listening()) observe::emit(event);
    });
  });
}

void requireUnmapped(Accelerator &accelerator, DeviceAddress memory) {
  for (const Entry &entry : accelerator.device().environment.entries())
    if (entry.owner == Entry::Owner::Program && entry.device == memory)
      fail(Error::Kind::Program,
           "acc_free cannot free {} on device {}\nit is the storage of {}\ncall acc_unmap_data first", memory.pointer(),
           number(accelerator.id()), describeOrigin(entry));
}

// Where a device of the current type has its copy of host data.
Location locateCopy(Construct construct, int deviceNumber, HostRange host) {
  Accelerator *accelerator = acceleratorOf(DeviceType::Current, deviceNumber);
  if (!accelerator) return {nullptr, host.begin.bits()};
  construct.device = accelerator->id();
  accelerator->noticeGlobals(construct);
  const std::optional<Entry> entry = accelerator->device().environment.find(host);
  if (!entry) failAbsent(construct, Name(), host);
  DeviceAddress address = entry->deviceAddressOf(host.begin);
  const auto hostView = accelerator->access().lockHostView();
  if (const DeclaredGlobals *globals = accelerator->access().globals()) address = globals->locate(address);
  return {&accelerator->device(), address.bits()};
}

// No queue spans two devices, so the copy is made at once, after the work that it is to follow.
void copyBetweenDevices(Construct construct, void *to, void *from, size_t bytes, int toNumber, int fromNumber,
                        int async) noexcept {
  orAbort(construct, [&] {
    if (bytes == 0 || RegionScope::active()) return;
    requireAddresses(construct, to, from);
    const Location target = locateCopy(construct, toNumber, HostRange::of(HostAddress(to), bytes));
    const Location source = locateCopy(construct, fromNumber, HostRange::of(HostAddress(from), bytes));
    Accelerator *sender = acceleratorOf(DeviceType::Current, fromNumber);
    if (!sender) return copyBytes(to, from, bytes);
    construct.device = sender->id();
    waitFor(sender, asyncOf(async), Async::sync());
    const auto hostView = sender->access().lockHostView();
    copyMemory(construct, target, source, {bytes});
  });
}

} // namespace

// These two also work inside a region.
FERRY_EXPORT void *acc_malloc(size_t bytes) noexcept {
  Construct construct = FERRY_ACC_ROUTINE;
  return orAbort(construct, [&]() -> void * {
    if (bytes == 0) return nullptr;
    Accelerator *accelerator = selectedAccelerator();
    if (!accelerator) return std::malloc(bytes);
    construct.device = accelerator->id();
    const auto allocate = [&] {
      return accelerator->device().allocations.allocate(construct, bytes, plugin::MemoryKind::Device).pointer();
    };
    if (void *memory = allocate()) return memory;
    waitFor(accelerator, std::nullopt, Async::sync());
    return allocate();
  });
}

// Nothing is lost by a free that is refused, so the program goes on.
FERRY_EXPORT void acc_free(void *memory) noexcept {
  if (!memory) return;
  Construct construct = FERRY_ACC_ROUTINE;
  Accelerator *accelerator = orAbort(construct, selectedAccelerator);
  if (!accelerator) return std::free(memory);
  construct.device = accelerator->id();
  // Queued work may use the memory, and the table does not know.
  orAbort(construct, [&] { waitFor(accelerator, std::nullopt, Async::sync()); });
  try {
    if (accelerator->mapsProgramMemory) requireUnmapped(*accelerator, DeviceAddress(memory));
    accelerator->device().allocations.release(construct, DeviceAddress(memory), plugin::MemoryKind::Device);
  } catch (...) {
    reportCurrentException(construct);
  }
}

FERRY_EXPORT void acc_map_data(void *host, void *device, size_t bytes) noexcept {
  Construct construct = FERRY_ACC_ROUTINE;
  orAbort(construct, [&] {
    Accelerator *accelerator = prepareAccelerator(construct);
    if (!accelerator) return;
    requireAddresses(construct, host, device);
    accelerator->mapsProgramMemory = true;
    accelerator->device().environment.associate(construct, HostRange::of(HostAddress(host), bytes),
                                                DeviceAddress(device), Entry::Owner::Program, Name());
  });
}

FERRY_EXPORT void acc_unmap_data(void *host) noexcept {
  Construct construct = FERRY_ACC_ROUTINE;
  orAbort(construct, [&] {
    Accelerator *accelerator = prepareAccelerator(construct);
    if (accelerator && host)
      accelerator->device().environment.disassociate(construct, HostAddress(host), Entry::Owner::Program);
  });
}

FERRY_EXPORT void *acc_deviceptr(void *host) noexcept {
  Construct construct = FERRY_ACC_ROUTINE;
  return orAbort(construct, [&]() -> void * {
    Accelerator *accelerator = prepareAccelerator(construct);
    if (!accelerator) return host;
    if (observe::listening()) observe::emit(observe::AddressGiven{construct.device, HostAddress(host)});
    return accelerator->device().environment.deviceAddressOf(HostAddress(host)).pointer();
  });
}

FERRY_EXPORT void *acc_hostptr(void *device) noexcept {
  Construct construct = FERRY_ACC_ROUTINE;
  return orAbort(construct, [&]() -> void * {
    Accelerator *accelerator = prepareAccelerator(construct);
    if (!accelerator) return device;
    const DeviceAddress address(device);
    for (const Entry &entry : accelerator->device().environment.entries())
      if (entry.storage().contains(address)) return (entry.host.begin + (address - entry.device)).pointer();
    return nullptr;
  });
}

FERRY_EXPORT void acc_memcpy_to_device(void *to, void *from, size_t bytes) noexcept {
  transfer(FERRY_ACC_ROUTINE, Direction::ToDevice, to, from, bytes, sync);
}
FERRY_EXPORT void acc_memcpy_to_device_async(void *to, void *from, size_t bytes, int async) noexcept {
  transfer(FERRY_ACC_ROUTINE, Direction::ToDevice, to, from, bytes, async);
}
FERRY_EXPORT void acc_memcpy_from_device(void *to, void *from, size_t bytes) noexcept {
  transfer(FERRY_ACC_ROUTINE, Direction::ToHost, to, from, bytes, sync);
}
FERRY_EXPORT void acc_memcpy_from_device_async(void *to, void *from, size_t bytes, int async) noexcept {
  transfer(FERRY_ACC_ROUTINE, Direction::ToHost, to, from, bytes, async);
}
FERRY_EXPORT void acc_memcpy_device(void *to, void *from, size_t bytes) noexcept {
  copyWithinDevice(FERRY_ACC_ROUTINE, to, from, bytes, sync);
}
FERRY_EXPORT void acc_memcpy_device_async(void *to, void *from, size_t bytes, int async) noexcept {
  copyWithinDevice(FERRY_ACC_ROUTINE, to, from, bytes, async);
}
FERRY_EXPORT void acc_memcpy_d2d(void *to, void *from, size_t bytes, int toNumber, int fromNumber) noexcept {
  copyBetweenDevices(FERRY_ACC_ROUTINE, to, from, bytes, toNumber, fromNumber, sync);
}
FERRY_EXPORT void acc_memcpy_d2d_async(void *to, void *from, size_t bytes, int toNumber, int fromNumber,
                                       int async) noexcept {
  copyBetweenDevices(FERRY_ACC_ROUTINE, to, from, bytes, toNumber, fromNumber, async);
}

} // namespace ferry::acc::gcc
