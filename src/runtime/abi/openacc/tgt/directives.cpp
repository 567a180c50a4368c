// The calls of LLVM's OpenACC interface. None of their `flags` is defined yet.
#include "abi/openacc/common/call.h"
#include "abi/openacc/tgt/decoder.h"

// A binary announces its images as it does for OpenMP.
FERRY_EXPORT void __tgt_register_lib(const ferry::openmp::BinaryDescriptor *binary) noexcept;
FERRY_EXPORT void __tgt_unregister_lib(const ferry::openmp::BinaryDescriptor *binary) noexcept;

namespace ferry::acc::tgt {
namespace {

using enum Decoder::References;

Construct locate(Construct construct, const Location *location) {
  preferRegisteredImages();
  if (location && location->text) construct.site = Site::ofText(location->text);
  return construct;
}

// Only `set` and `init` mean the default type by "default".
DeviceType requestedType(std::int64_t code) {
  const DeviceType type = typeOf(code);
  return type == DeviceType::None || type == DeviceType::Default ? DeviceType::Current : type;
}

void moveData(Construct construct, Decoder::References references, std::int64_t type, const Arguments &arguments,
              std::int64_t async) noexcept {
  orAbort(construct, [&] {
    Accelerator *accelerator = acceleratorFor(construct, requestedType(type));
    if (!accelerator) return;
    JobHandle job = accelerator->createJob(construct);
    Decoder decoder(*job, references);
    decoder.decode(arguments);
    accelerator->run(job, asyncOf(async));
  });
}

std::uint32_t launchSize(std::int64_t requested, const char *what) {
  if (requested > UINT32_MAX) fail(Error::Kind::Program, "{} is {}, which no device can launch", what, requested);
  return static_cast<std::uint32_t>(std::max<std::int64_t>(requested, 0));
}

void launchKernel(Construct &construct, Accelerator &accelerator, const void *kernel, const KernelArguments &arguments,
                  Async async) {
  const LoadedKernel loaded = platform::kernel(platform::device(accelerator.id()), HostAddress(kernel));
  construct.name = loaded.name;
  JobHandle job = accelerator.createJob(construct);
  plugin::Launch &launch = job->launch();
  launch.kernel = loaded.kernel;
  for (size_t axis = 0; axis < launch.teams.size(); ++axis)
    launch.teams[axis] = launchSize(arguments.gangs[axis], "num_gangs");
  launch.threads = {launchSize(arguments.vectorLength, "vector_length"), launchSize(arguments.workers, "num_workers")};
  launch.tripCount = arguments.tripCount;
  launch.dynamicSharedBytes = launchSize(arguments.sharedBytes, "the shared memory's size");

  Decoder decoder(*job, Structured);
  decoder.decode({arguments.count, arguments.bases, arguments.pointers, arguments.sizes, arguments.types,
                  arguments.names, arguments.mappers, arguments.descriptors});
  accelerator.run(job, async);
}

} // namespace

FERRY_EXPORT void __tgt_acc_register_lib(const openmp::BinaryDescriptor *binary) noexcept {
  preferRegisteredImages();
  __tgt_register_lib(binary);
}

// Queued kernels may be the binary's.
FERRY_EXPORT void __tgt_acc_unregister_lib(const openmp::BinaryDescriptor *binary) noexcept {
  orAbort(FERRY_ACC_ROUTINE, [&] {
    // When the executable's turn comes, the stack that queued copies would write to is gone.
    const std::optional<HostBinary> owner = HostBinary::containing(HostAddress(binary));
    if (owner && owner->isExecutable) return;
    for (const OffloadDevice *device : platform::openDevices())
      waitFor(Accelerator::find(device->device.id()), std::nullopt, Async::sync());
  });
  __tgt_unregister_lib(binary);
}

// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are names
#define FERRY_ACC_DATA_DIRECTIVE(name, kind, references)                                                               \
  FERRY_EXPORT void name(const Location *location, std::int64_t /*flags*/, std::int64_t type, std::uint32_t count,     \
                         void **bases, void **pointers, const std::int64_t *sizes, const std::int64_t *types,          \
                         const char *const *names, void **mappers, const DataDescriptor *const *descriptors,           \
                         std::int64_t async) noexcept {                                                                \
    moveData(locate(FERRY_ACC_DIRECTIVE(kind), location), references, type,                                            \
             {count, bases, pointers, sizes, types, names, mappers, descriptors}, async);                              \
  }
// NOLINTEND(bugprone-macro-parentheses)

FERRY_ACC_DATA_DIRECTIVE(__tgt_acc_data_begin, Enter, Structured)
FERRY_ACC_DATA_DIRECTIVE(__tgt_acc_data_end, Exit, Structured)
FERRY_ACC_DATA_DIRECTIVE(__tgt_acc_data_enter, Enter, Dynamic)
FERRY_ACC_DATA_DIRECTIVE(__tgt_acc_data_exit, Exit, Dynamic)
FERRY_ACC_DATA_DIRECTIVE(__tgt_acc_data_update, Update, Dynamic)
// A last argument, the binary, is always null. A procedure ends its declarations with __tgt_acc_data_end.
FERRY_ACC_DATA_DIRECTIVE(__tgt_acc_declare, Enter, Structured)

// Zero if the kernel went to a device. With the host selected, the caller runs its own version.
FERRY_EXPORT int __tgt_acc_kernel(const Location *location, const void *kernel, std::int64_t /*flags*/,
                                  std::int64_t type, const KernelArguments *arguments, std::int64_t async,
                                  const char * /*name*/, const void * /*binary*/) noexcept {
  Construct construct = locate(FERRY_ACC_DIRECTIVE(Region), location);
  return orAbort(construct, [&] {
    Accelerator *accelerator = acceleratorFor(construct, requestedType(type));
    if (!accelerator) return -1;
    launchKernel(construct, *accelerator, kernel, *arguments, asyncOf(async));
    return 0;
  });
}

// Without a list, it waits for all queues. The number is negative if there is no `devnum`.
FERRY_EXPORT int __tgt_acc_wait(const Location *location, std::int64_t /*flags*/, std::int64_t type,
                                std::int32_t number, std::uint32_t count, const std::int64_t *queues,
                                std::int64_t async) noexcept {
  Construct construct = locate(FERRY_ACC_DIRECTIVE(Routine), location);
  orAbort(construct, [&] {
    Accelerator *accelerator =
        number < 0 ? acceleratorFor(construct, requestedType(type)) : acceleratorOf(requestedType(type), number);
    if (count == 0) waitFor(accelerator, std::nullopt, asyncOf(async));
    for (const std::int64_t queue : std::span(queues, count)) waitFor(accelerator, asyncOf(queue), asyncOf(async));
  });
  return 0;
}

// For `host_data use_device`. Null if the data is absent, unless the flags say `if_present`.
FERRY_EXPORT void *__tgt_acc_get_deviceptr(const Location *location, void * /*base*/, std::int64_t flags,
                                           void *host) noexcept {
  Construct construct = locate(FERRY_ACC_DIRECTIVE(Routine), location);
  return orAbort(construct, [&]() -> void * {
    Accelerator *accelerator = acceleratorFor(construct);
    if (!accelerator) return host;
    if (const DeviceAddress mapped = platform::device(accelerator->id()).environment.deviceAddressOf(HostAddress(host)))
      return mapped.pointer();
    return TypeFlags(flags).any(Type::IfPresent) ? host : nullptr;
  });
}

FERRY_EXPORT void __tgt_acc_init(const Location *location, std::int64_t /*flags*/, std::int64_t type,
                                 std::int64_t number) noexcept {
  orAbort(locate(FERRY_ACC_DIRECTIVE(Routine), location), [&] { initDevices(typeOf(type), number); });
}

FERRY_EXPORT void __tgt_acc_shutdown(const Location *location, std::int64_t /*flags*/, std::int64_t type,
                                     std::int64_t number) noexcept {
  const Construct construct = locate(FERRY_ACC_DIRECTIVE(Routine), location);
  orAbort(construct, [&] { shutDownDevices(construct, requestedType(type), number); });
}

FERRY_EXPORT void __tgt_acc_set_default_async(const Location *location, std::int64_t async) noexcept {
  orAbort(locate(FERRY_ACC_DIRECTIVE(Routine), location), [&] { asyncOf(async).makeDefault(); });
}

FERRY_EXPORT void __tgt_acc_set_device_num(const Location *location, std::int64_t /*flags*/, std::int64_t type,
                                           std::int64_t number) noexcept {
  orAbort(locate(FERRY_ACC_DIRECTIVE(Routine), location), [&] { selectNumber(typeOf(type), number); });
}

FERRY_EXPORT void __tgt_acc_set_device_type(const Location *location, std::int64_t /*flags*/,
                                            std::int64_t type) noexcept {
  orAbort(locate(FERRY_ACC_DIRECTIVE(Routine), location), [&] { selectType(typeOf(type)); });
}

} // namespace ferry::acc::tgt
