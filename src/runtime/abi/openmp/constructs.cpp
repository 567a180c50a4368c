// target, target data, enter data, exit data and update, as today's compilers call them.
#include "abi/openmp/constructs.h"

#include "abi/openmp/decoder.h"
#include "abi/openmp/device_choice.h"
#include "mapping/job.h"
#include "platform/fatal.h"
#include "support/fail.h"

namespace ferry::openmp {
namespace {

constexpr int ranOnDevice = 0, runOnHost = -1;

class DeferredJob final : public Deferred {
public:
  explicit DeferredJob(JobHandle job) : job_(std::move(job)) {}

  bool poll() noexcept override {
    try {
      return job_->poll();
    } catch (...) {
      abortOnCurrentException(job_->construct());
    }
  }

private:
  JobHandle job_;
};

// The callers hand out only copies of it, so that it can stay in registers.
Construct constructOf(Construct::Kind kind, const Call &call) {
  return {.kind = kind,
          .nowait = call.nowait,
          .site = siteOf(call.ident, call.returnAddress),
          .returnAddress = call.returnAddress};
}

// With `nowait`, this is a target task, which libomp keeps polling until its work is complete.
[[gnu::noinline]] void runDeferred(JobHandle &job) {
  Deferred **slot = deferredSlotOfTask();
  if (!slot)
    job->run();
  else if (!job->poll())
    *slot = new DeferredJob(std::move(job));
}

void run(JobHandle &job, const Construct &construct, const OffloadDevice &device) {
  if (construct.nowait && !device.device.synchronous()) [[unlikely]]
    runDeferred(job);
  else
    job->runAs(construct.kind);
}

std::array<std::uint32_t, 3> requested(const std::array<std::int32_t, 3> &counts) {
  std::array<std::uint32_t, 3> result{};
  for (size_t axis = 0; axis < result.size(); ++axis) result[axis] = std::max(counts[axis], 0);
  return result;
}

[[noreturn, gnu::cold, gnu::noinline]] void refuse(const KernelArguments &arguments) {
  if (arguments.version >= 2 && arguments.version <= KernelArguments::newestVersion)
    fail(Error::Kind::Program, "Ferry leaves out kernels in the CUDA language (-foffload-via-llvm)");
  fail(Error::Kind::Program,
       "this region has kernel arguments of version {}, which Ferry does not know\n"
       "build it with Clang 19 to 23",
       arguments.version);
}

} // namespace

void runDataConstruct(Construct::Kind kind, const Call &call, const Arguments &arguments) noexcept {
  Construct construct = constructOf(kind, call);
  try {
    OffloadDevice *device = deviceForConstruct(construct, call.device);
    if (!device) return;
    JobHandle job = Job::create(device->environment, construct);
    if (observe::listeningToClauses()) announceClauses(job->construct(), arguments);
    Decoder decoder(job->construct(), kind, job->list());
    decoder.decode(arguments);
    if (job->list().words.empty()) [[likely]]
      return run(job, construct, *device);
    job->run();
    decoder.returnAddresses(arguments);
  } catch (...) {
    abortOnCurrentException(Construct(construct));
  }
}

int runRegion(const Call &call, const void *kernel, std::int32_t teams, const KernelArguments &arguments) noexcept {
  Construct construct = constructOf(Construct::Kind::Region, call);
  try {
    OffloadDevice *device = deviceForConstruct(construct, call.device);
    if (!device) return runOnHost;
    if (arguments.version < 2 || arguments.version > KernelArguments::newestVersion ||
        arguments.flags.any(KernelArguments::Flag::CudaLanguage)) [[unlikely]]
      refuse(arguments);
    LoadedKernel loaded;
    try {
      loaded = platform::kernel(*device, HostAddress(kernel));
    } catch (const Error &failure) {
      if (!mayFallBackToHost(construct.site, construct.device, failure)) throw;
      return runOnHost;
    }
    construct.name = loaded.name;
    construct.nowait |= arguments.flags.any(KernelArguments::Flag::Nowait);

    JobHandle job = Job::create(device->environment, construct);
    if (observe::listeningToClauses()) announceClauses(job->construct(), arguments.arguments());
    plugin::Launch &launch = job->launch();
    launch.kernel = loaded.kernel;
    launch.teams = requested(arguments.teams);
    if (teams == -1) launch.teams[0] = 1; // no teams construct
    launch.threads = requested(arguments.threads);
    launch.tripCount = arguments.tripCount;
    launch.dynamicSharedBytes = arguments.dynamicSharedBytes;
    launch.cpuTakesAddresses = arguments.version > 3;

    // The launch environment is a first parameter that version 3 leaves out, and the last item of later versions.
    MapList &list = job->list();
    if (arguments.version == 3) launch.environmentSlot = list.addWord(0);
    Decoder(job->construct(), construct.kind, list).decode(arguments.arguments());
    if (arguments.version > 3 && !list.words.empty()) launch.environmentSlot = list.words.size() - 1;
    run(job, construct, *device);
    return ranOnDevice;
  } catch (...) {
    abortOnCurrentException(Construct(construct));
  }
}

} // namespace ferry::openmp

using namespace ferry::openmp;
using Kind = ferry::Construct::Kind;

FERRY_EXPORT [[gnu::flatten]] int __tgt_target_kernel(const Ident *ident, std::int64_t device, std::int32_t teams,
                                                      std::int32_t /*threads*/, const void *kernel,
                                                      const KernelArguments *arguments) noexcept {
  return runRegion({ident, __builtin_return_address(0), device}, kernel, teams, *arguments);
}

// The `nowait` forms are also passed the dependences, which libomp has already waited for.
#define FERRY_DATA_ENTRY_POINT(name, kind, nowait)                                                                     \
  FERRY_EXPORT [[gnu::flatten]] void name(const Ident *ident, std::int64_t device, std::uint32_t count, void **bases,  \
                                          void **begins, const std::int64_t *sizes, const std::uint64_t *types,        \
                                          const char *const *names, const Mapper *mappers) noexcept {                  \
    runDataConstruct(kind, {ident, __builtin_return_address(0), device, nowait},                                       \
                     {count, bases, begins, sizes, types, names, mappers});                                            \
  }

FERRY_DATA_ENTRY_POINT(__tgt_target_data_begin_mapper, Kind::Enter, false)
FERRY_DATA_ENTRY_POINT(__tgt_target_data_end_mapper, Kind::Exit, false)
FERRY_DATA_ENTRY_POINT(__tgt_target_data_update_mapper, Kind::Update, false)
FERRY_DATA_ENTRY_POINT(__tgt_target_data_begin_nowait_mapper, Kind::Enter, true)
FERRY_DATA_ENTRY_POINT(__tgt_target_data_end_nowait_mapper, Kind::Exit, true)
FERRY_DATA_ENTRY_POINT(__tgt_target_data_update_nowait_mapper, Kind::Update, true)
