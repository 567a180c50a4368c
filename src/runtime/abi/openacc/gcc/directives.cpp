// The calls that GCC makes for OpenACC's directives.
#include "abi/openacc/common/call.h"
#include "abi/openacc/gcc/context.h"
#include "abi/openacc/gcc/data_regions.h"
#include "host/function_kernel.h"

#include <cstdarg>

namespace ferry::acc::gcc {
namespace {

using RegionFunction = void (*)(const void *addresses);
using Directive = Decoder::Directive;

// A region is a host function of the array of its addresses. The function is the word after them.
class RegionKernel final : public host::HostKernel {
public:
  static const RegionKernel &instance() {
    static const auto *kernel = new RegionKernel;
    return *kernel;
  }

  void run(const plugin::Launch &launch) const override {
    reinterpret_cast<RegionFunction>(launch.arguments.back())(launch.arguments.data());
  }
};

// In a list of waits, `acc_async_noval` is a `wait` clause without arguments.
void waitForListed(Accelerator *accelerator, Async waiter, int count, va_list &arguments) {
  for (; count > 0; --count) {
    const int awaited = va_arg(arguments, int);
    waitFor(accelerator, awaited == asyncSpelling.noValue ? std::nullopt : std::optional(asyncOf(awaited)), waiter);
  }
}

// Each tag has a code in its top four bits and an operand in its low sixteen. A zero ends the list.
Async readLaunchTags(Accelerator *accelerator, bool onHost, va_list &arguments) {
  enum class Code { Dimensions = 1, Async = 2, Wait = 3 };
  constexpr int operandFollows = 0xffff;
  Async async = Async::sync();
  while (const unsigned tag = va_arg(arguments, unsigned)) {
    const int operand = static_cast<int>(tag & 0xffff);
    switch (static_cast<Code>(tag >> 28)) {
    case Code::Dimensions: // the host's version of a region is one gang of one thread
      for (int count = std::popcount(tag & 7); count > 0; --count) (void)va_arg(arguments, unsigned);
      break;
    case Code::Async: async = asyncOf(operand == operandFollows ? va_arg(arguments, int) : operand); break;
    case Code::Wait: waitForListed(accelerator, onHost ? Async::sync() : async, operand, arguments); break;
    default: fail(Error::Kind::Program, "this region has the launch tag {:#x}, which GCC 16 does not define", tag);
    }
  }
  return async;
}

void compute(Construct &construct, Accelerator *accelerator, bool onHost, RegionFunction function,
             const Clauses &clauses, Async async) {
  if (onHost || !accelerator) {
    waitFor(accelerator, async, Async::sync());
    return function(static_cast<void *>(clauses.addresses));
  }
  if (!accelerator->device().device.synchronous())
    fail(Error::Kind::Unavailable,
         "GCC's compute regions cannot run on device {}\nFerry does not launch the GPU images that GCC builds\n"
         "select the CPU device with ACC_DEVICE_TYPE=cpu",
         number(construct.device));

  construct.name = "OpenACC region";
  JobHandle job = accelerator->createJob(construct);
  const DataRegions *regions = PerThread<DataRegions>::find();
  Decoder decoder(Directive::Compute, clauses, *job, *accelerator,
                  regions ? regions->devicePointers() : std::span<const DevicePointer>());
  decoder.decode();
  job->list().addWord(reinterpret_cast<std::uintptr_t>(function));
  job->launch().kernel = &RegionKernel::instance();
  accelerator->run(job, async, decoder.implicitScalars());
}

void moveData(Construct construct, Directive directive, int flags, const Clauses &clauses, int asyncArgument,
              int waitCount, va_list &waits) noexcept {
  orAbort(construct, [&] {
    Accelerator *accelerator = staysOnHost(flags) ? nullptr : prepareAccelerator(construct);
    if (!accelerator) return;
    const Async async = asyncOf(asyncArgument);
    waitForListed(accelerator, async, waitCount, waits);
    JobHandle job = accelerator->createJob(construct);
    Decoder(directive, clauses, *job, *accelerator).decode();
    if (DeclaredGlobals *globals = directive == Directive::Update ? accelerator->access().globals() : nullptr) {
      waitFor(accelerator, async, Async::sync());
      const auto guard = DeclaredGlobals::lock();
      globals->applyHiddenUpdates(job->list());
    }
    if (directive != Directive::Update)
      PerThread<StackVariables>::get().note(*accelerator, construct.kind, job->list());
    accelerator->run(job, async);
  });
}

// Up to GCC 11, one call served both directives.
bool isExit(const Clauses &clauses) {
  for (size_t index = 0; index < clauses.count; ++index) {
    const Kind kind = clauses.kind(index);
    if (kind == Kind::From || kind == Kind::ForceFrom || kind == Kind::Release || kind == Kind::Delete ||
        kind == Kind::Detach || kind == Kind::ForceDetach)
      return true;
  }
  return false;
}

} // namespace

FERRY_EXPORT void GOACC_parallel_keyed(int flags, RegionFunction function, size_t count, void **addresses,
                                       const size_t *sizes, const std::uint16_t *kinds, ...) noexcept {
  Construct construct = FERRY_ACC_DIRECTIVE(Region);
  va_list tags;
  va_start(tags, kinds);
  orAbort(construct, [&] {
    Accelerator *accelerator = prepareAccelerator(construct);
    const Async async = readLaunchTags(accelerator, staysOnHost(flags), tags);
    compute(construct, accelerator, staysOnHost(flags), function, {count, addresses, sizes, kinds}, async);
  });
  va_end(tags);
}

// GCC 5's form.
FERRY_EXPORT void GOACC_parallel(int flags, RegionFunction function, size_t count, void **addresses,
                                 const size_t *sizes, const std::uint16_t *kinds, int /*gangs*/, int /*workers*/,
                                 int /*vectorLength*/, int asyncArgument, int waitCount, ...) noexcept {
  Construct construct = FERRY_ACC_DIRECTIVE(Region);
  va_list waits;
  va_start(waits, waitCount);
  orAbort(construct, [&] {
    Accelerator *accelerator = prepareAccelerator(construct);
    const Async async = asyncOf(asyncArgument);
    waitForListed(accelerator, staysOnHost(flags) ? Async::sync() : async, waitCount, waits);
    compute(construct, accelerator, staysOnHost(flags), function, {count, addresses, sizes, kinds}, async);
  });
  va_end(waits);
}

FERRY_EXPORT int GOACC_get_num_threads() noexcept { return 1; }
FERRY_EXPORT int GOACC_get_thread_num() noexcept { return 0; }

// Also `host_data`, which finds its device addresses in `addresses` afterwards.
FERRY_EXPORT void GOACC_data_start(int flags, size_t count, void **addresses, const size_t *sizes,
                                   const std::uint16_t *kinds) noexcept {
  Construct construct = FERRY_ACC_DIRECTIVE(Enter);
  orAbort(construct, [&] {
    Accelerator *accelerator = staysOnHost(flags) ? nullptr : prepareAccelerator(construct);
    PerThread<DataRegions>::get().begin(construct, accelerator, {count, addresses, sizes, kinds});
  });
}

FERRY_EXPORT void GOACC_data_end() noexcept {
  Construct construct = FERRY_ACC_DIRECTIVE(Exit);
  orAbort(construct, [&] { PerThread<DataRegions>::get().end(construct); });
}

FERRY_EXPORT void GOACC_enter_data(int flags, size_t count, void **addresses, const size_t *sizes,
                                   const std::uint16_t *kinds, int async, int waitCount, ...) noexcept {
  va_list waits;
  va_start(waits, waitCount);
  moveData(FERRY_ACC_DIRECTIVE(Enter), Directive::EnterData, flags, {count, addresses, sizes, kinds}, async, waitCount,
           waits);
  va_end(waits);
}

FERRY_EXPORT void GOACC_exit_data(int flags, size_t count, void **addresses, const size_t *sizes,
                                  const std::uint16_t *kinds, int async, int waitCount, ...) noexcept {
  va_list waits;
  va_start(waits, waitCount);
  moveData(FERRY_ACC_DIRECTIVE(Exit), Directive::ExitData, flags, {count, addresses, sizes, kinds}, async, waitCount,
           waits);
  va_end(waits);
}

FERRY_EXPORT void GOACC_enter_exit_data(int flags, size_t count, void **addresses, const size_t *sizes,
                                        const std::uint16_t *kinds, int async, int waitCount, ...) noexcept {
  const Clauses clauses{count, addresses, sizes, kinds};
  va_list waits;
  va_start(waits, waitCount);
  if (isExit(clauses))
    moveData(FERRY_ACC_DIRECTIVE(Exit), Directive::ExitData, flags, clauses, async, waitCount, waits);
  else
    moveData(FERRY_ACC_DIRECTIVE(Enter), Directive::EnterData, flags, clauses, async, waitCount, waits);
  va_end(waits);
}

FERRY_EXPORT void GOACC_update(int flags, size_t count, void **addresses, const size_t *sizes,
                               const std::uint16_t *kinds, int async, int waitCount, ...) noexcept {
  va_list waits;
  va_start(waits, waitCount);
  moveData(FERRY_ACC_DIRECTIVE(Update), Directive::Update, flags, {count, addresses, sizes, kinds}, async, waitCount,
           waits);
  va_end(waits);
}

FERRY_EXPORT void GOACC_declare(int flags, size_t count, void **addresses, const size_t *sizes,
                                const std::uint16_t *kinds) noexcept {
  Construct construct = FERRY_ACC_DIRECTIVE(Enter);
  orAbort(construct, [&] {
    if (Accelerator *accelerator = staysOnHost(flags) ? nullptr : prepareAccelerator(construct))
      PerThread<StackVariables>::get().declare(construct, *accelerator, {count, addresses, sizes, kinds});
  });
}

FERRY_EXPORT void GOACC_wait(int async, int waitCount, ...) noexcept {
  Construct construct = FERRY_ACC_DIRECTIVE(Routine);
  va_list waits;
  va_start(waits, waitCount);
  orAbort(construct, [&] {
    Accelerator *accelerator = acceleratorFor(construct);
    if (waitCount == 0) waitFor(accelerator, std::nullopt, asyncOf(async));
    waitForListed(accelerator, asyncOf(async), waitCount, waits);
  });
  va_end(waits);
}

// The directives `init`, `shutdown` and `set`, which GCC 16 does not have yet. The number is -1 if there is none.
FERRY_EXPORT void GOACC_init(int number, int type) noexcept {
  orAbort(FERRY_ACC_DIRECTIVE(Routine), [&] { initDevices(typeOf(type), number); });
}

FERRY_EXPORT void GOACC_shutdown(int number, int type) noexcept {
  const Construct construct = FERRY_ACC_DIRECTIVE(Routine);
  orAbort(construct, [&] { shutDownDevices(construct, typeOf(type), number); });
}

FERRY_EXPORT void GOACC_set_device(int number, int type) noexcept {
  orAbort(FERRY_ACC_DIRECTIVE(Routine), [&] { initDevices(typeOf(type), number); });
}

} // namespace ferry::acc::gcc
