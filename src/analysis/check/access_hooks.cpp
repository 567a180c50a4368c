// What instrumented code calls when the states of its bytes do not let it pass.
#include "check/checker.h"

std::uint8_t *__ferry_shadow[ferry::shadow::chunkCount];
int __ferry_running_kernels;

namespace ferry::check {
namespace {

using namespace shadow;

// Memory outside device storage that this thread's kernel may use, such as its stack.
struct OwnMemory {
  std::uint64_t epoch = 0;
  std::array<HostRange, 8> ranges;
  unsigned added = 0;

  bool holds(HostRange range) const {
    return epoch == kernelEpoch.load(std::memory_order_relaxed) &&
           std::ranges::any_of(ranges, [&](HostRange each) { return each.contains(range.begin); });
  }
  void add(HostRange range) {
    if (epoch != kernelEpoch) *this = {kernelEpoch};
    ranges[added++ % ranges.size()] = range;
  }
};
constinit thread_local OwnMemory ownMemory;

bool isChecking() { return theChecker.load(std::memory_order_relaxed) != nullptr; }

bool touchesDevice(HostRange range) { return ((states.get(range.begin) | states.get(range.end + -1)) & onDevice) != 0; }

bool isKernelsOwn(HostRange range) {
  if (ownMemory.holds(range)) return true;
  const Checker::Access checker;
  if (!checker) return true;
  Stack::ofThisThread();
  const auto [isHosts, extent] = checker->unmapped().judge(range.begin);
  if (!isHosts) ownMemory.add(extent);
  return !isHosts;
}

std::uint32_t withSide(std::uint32_t kind, HostAddress code) {
  if (kind & (byKernel | byHost)) return kind;
  const bool inKernel = thisThread.inKernel || (__ferry_running_kernels != 0 && isImageCode(code));
  return kind | (inKernel ? byKernel : byHost);
}

// False if it has done nothing, because `onlyWithin` is set and the range is not within one storage.
bool noteDeviceStore(HostRange range, HostAddress code, bool onlyWithin) {
  Checker *running = thisThread.inChecker ? nullptr : theChecker.load(std::memory_order_acquire);
  if (!running) return false;
  // A signal's handler may store too.
  thisThread.inChecker = true;
  const bool noted = running->permits().note(range, code);
  thisThread.inChecker = false;
  if (noted) return true;
  const Checker::Access checker(Checker::Access::Purpose::DeviceStore);
  if (onlyWithin && !checker->accesses().isWithinStorage(range)) return false;
  if (const auto store = checker->accesses().deviceStore(range, code); store.region)
    checker->permits().grant(store, code);
  return true;
}

void examine(HostRange range, std::uint32_t kind, HostAddress code) {
  const bool inDeviceMemory = touchesDevice(range);
  if (inDeviceMemory && (kind & isStore)) return static_cast<void>(noteDeviceStore(range, code, false));
  if (!inDeviceMemory && (kind & byKernel) && isKernelsOwn(range)) return;
  const Checker::Access checker;
  if (!checker) return;
  Accesses &accesses = checker->accesses();
  if (inDeviceMemory)
    accesses.deviceLoad(range, code);
  else if (kind & byKernel)
    checker->unmapped().report(range, (kind & isStore) != 0, code, true);
  else
    kind &isStore ? accesses.hostStore(range, code) : accesses.hostLoad(range, code);
}

// All rounds of an access in a loop.
struct Sweep {
  HostAddress lowest;
  std::size_t bytes, step, rounds;

  Sweep(const void *first, std::size_t bytes, std::ptrdiff_t stride, std::size_t rounds)
      : lowest(HostAddress(first) + (stride < 0 ? stride * (rounds - 1) : 0)), bytes(bytes), step(std::abs(stride)),
        rounds(stride == 0 ? 1 : rounds) {}

  // The count of a loop that never runs, or of an access that never happens, can be anything.
  bool plausible() const { return rounds - 1 < (std::size_t{1} << 36) && step < (1 << 26) && lowest.bits() >> 47 == 0; }
  HostRange hull() const { return HostRange::of(lowest, step * (rounds - 1) + bytes); }
  HostRange round(std::size_t index) const { return HostRange::of(lowest + index * step, bytes); }

  bool all(Test test) const {
    constexpr std::size_t densest = 128;
    if (step <= densest && states.all(hull(), test)) return true;
    if (step <= bytes) return false;
    for (std::size_t index = 0; index < rounds; ++index)
      if (!states.all(round(index), test)) return false;
    return true;
  }
};

bool isQuiet(const Sweep &sweep, std::uint32_t kind) {
  return sweep.plausible() && (sweep.all(testFor(kind)) ||
                               ((kind & byKernel) && !touchesDevice(sweep.hull()) && isKernelsOwn(sweep.hull())));
}

} // namespace
} // namespace ferry::check

using namespace ferry;
using namespace ferry::check;

void __ferry_check_instrumented() { instrumented = true; }

void __ferry_check_access(const void *address, std::size_t bytes, std::uint32_t kind, const void *code) {
  const HostRange range = HostRange::of(HostAddress(address), bytes);
  if (!isChecking() || range.end <= range.begin) return;
  const HostAddress at(code ? code : __builtin_return_address(0));
  kind = withSide(kind, at);
  if (((kind & byKernel) && ownMemory.holds(range) && !touchesDevice(range)) || states.all(range, testFor(kind)))
    return;
  examine(range, kind, at);
}

bool __ferry_check_quiet(const void *first, std::size_t bytes, std::uint32_t kind, std::ptrdiff_t stride,
                         std::size_t rounds) {
  return !isChecking() || isQuiet(Sweep(first, bytes, stride, rounds), kind);
}

bool __ferry_check_stores(const void *first, std::size_t bytes, std::uint32_t kind, std::ptrdiff_t stride,
                          std::size_t rounds) {
  const Sweep sweep(first, bytes, stride, rounds);
  if (!isChecking() || isQuiet(sweep, kind)) return true;
  if (!sweep.plausible()) return false;
  const HostAddress code(__builtin_return_address(0));
  const bool inDeviceMemory = touchesDevice(sweep.hull()), dense = sweep.step <= bytes;
  if (inDeviceMemory && dense) return noteDeviceStore(sweep.hull(), code, true);
  const Checker::Access checker;
  if (!checker) return false;
  if (inDeviceMemory ? !checker->accesses().isWithinStorage(sweep.hull()) : (kind & byKernel) != 0) return false;
  for (std::size_t index = 0; index < (dense ? 1 : sweep.rounds); ++index) {
    const HostRange range = dense ? sweep.hull() : sweep.round(index);
    if (inDeviceMemory)
      checker->accesses().deviceStore(range, code);
    else
      checker->accesses().hostStore(range, code);
  }
  return true;
}

void __ferry_check_scope_end(const void *begin, const void *end, const void *code) {
  Stack *stack = Stack::known;
  if (!stack || HostAddress(end).bits() <= stack->lowestMapped.load(std::memory_order_relaxed)) return;
  const HostAddress lowest(stack->lowestMapped.load());
  const Checker::Access checker;
  if (!checker || !stack->extent.contains(HostAddress(end) + -1)) return;
  checker->scopeEnded({std::max(HostAddress(begin), lowest), HostAddress(end)},
                      HostAddress(code ? code : __builtin_return_address(0)));
  if (HostAddress(begin) <= lowest) stack->lowestMapped = HostAddress(end).bits();
}
