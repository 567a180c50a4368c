// The runtime routines for async queues, for C and for gfortran's module.
#include "abi/openacc/common/call.h"
#include "abi/openacc/gcc/abi.h"

namespace ferry::acc::gcc {
namespace {

constexpr int selected = -1;
constexpr std::optional<int> all;

Accelerator *numbered(Construct &construct, int number) {
  if (number == selected || RegionScope::active()) return acceleratorFor(construct);
  return acceleratorOf(DeviceType::Current, number);
}

void wait(Construct construct, std::optional<int> awaited, int waiter, int number) noexcept {
  orAbort(construct, [&] {
    waitFor(numbered(construct, number), awaited ? std::optional(asyncOf(*awaited)) : std::nullopt, asyncOf(waiter));
  });
}

int test(Construct construct, std::optional<int> async, int number) noexcept {
  return orAbort(construct, [&] {
    Accelerator *accelerator = numbered(construct, number);
    if (!accelerator) return 1;
    return (async ? accelerator->queues().test(asyncOf(*async)) : accelerator->queues().testAll()) ? 1 : 0;
  });
}

// The position of a queue that is complete, or -1 if all are `acc_async_sync`.
int waitForAny(Construct construct, int count, const int *queues, int number) noexcept {
  return orAbort(construct, [&] {
    Accelerator *accelerator = numbered(construct, number);
    int chosen = -1;
    for (int index = 0; index < count; ++index) {
      if (queues[index] == sync) continue;
      const bool isIdle = !accelerator || accelerator->queues().isIdle(asyncOf(queues[index]));
      if (isIdle || chosen < 0) chosen = index;
      if (isIdle) break;
    }
    if (chosen >= 0) waitFor(accelerator, asyncOf(queues[chosen]), Async::sync());
    return chosen;
  });
}

} // namespace

FERRY_EXPORT void acc_wait(int queue) noexcept { wait(FERRY_ACC_ROUTINE, queue, sync, selected); }
FERRY_EXPORT void acc_async_wait(int queue) noexcept { wait(FERRY_ACC_ROUTINE, queue, sync, selected); }
FERRY_EXPORT void acc_wait_h_(const int *queue) noexcept { wait(FERRY_ACC_ROUTINE, *queue, sync, selected); }
FERRY_EXPORT void acc_wait_device(int queue, int number) noexcept { wait(FERRY_ACC_ROUTINE, queue, sync, number); }

FERRY_EXPORT void acc_wait_async(int queue, int async) noexcept { wait(FERRY_ACC_ROUTINE, queue, async, selected); }
FERRY_EXPORT void acc_wait_async_h_(const int *queue, const int *async) noexcept {
  wait(FERRY_ACC_ROUTINE, *queue, *async, selected);
}
FERRY_EXPORT void acc_wait_device_async(int queue, int async, int number) noexcept {
  wait(FERRY_ACC_ROUTINE, queue, async, number);
}

FERRY_EXPORT void acc_wait_all() noexcept { wait(FERRY_ACC_ROUTINE, all, sync, selected); }
FERRY_EXPORT void acc_async_wait_all() noexcept { wait(FERRY_ACC_ROUTINE, all, sync, selected); }
FERRY_EXPORT void acc_wait_all_h_() noexcept { wait(FERRY_ACC_ROUTINE, all, sync, selected); }
FERRY_EXPORT void acc_wait_all_device(int number) noexcept { wait(FERRY_ACC_ROUTINE, all, sync, number); }

FERRY_EXPORT void acc_wait_all_async(int async) noexcept { wait(FERRY_ACC_ROUTINE, all, async, selected); }
FERRY_EXPORT void acc_wait_all_async_h_(const int *async) noexcept { wait(FERRY_ACC_ROUTINE, all, *async, selected); }
FERRY_EXPORT void acc_wait_all_device_async(int async, int number) noexcept {
  wait(FERRY_ACC_ROUTINE, all, async, number);
}

FERRY_EXPORT int acc_wait_any(int count, int *queues) noexcept {
  return waitForAny(FERRY_ACC_ROUTINE, count, queues, selected);
}
FERRY_EXPORT int acc_wait_any_device(int count, int *queues, int number) noexcept {
  return waitForAny(FERRY_ACC_ROUTINE, count, queues, number);
}

FERRY_EXPORT int acc_async_test(int queue) noexcept { return test(FERRY_ACC_ROUTINE, queue, selected); }
FERRY_EXPORT int acc_async_test_h_(const int *queue) noexcept { return test(FERRY_ACC_ROUTINE, *queue, selected); }
FERRY_EXPORT int acc_async_test_device(int queue, int number) noexcept {
  return test(FERRY_ACC_ROUTINE, queue, number);
}
FERRY_EXPORT int acc_async_test_all() noexcept { return test(FERRY_ACC_ROUTINE, all, selected); }
FERRY_EXPORT int acc_async_test_all_h_() noexcept { return test(FERRY_ACC_ROUTINE, all, selected); }
FERRY_EXPORT int acc_async_test_all_device(int number) noexcept { return test(FERRY_ACC_ROUTINE, all, number); }

FERRY_EXPORT int acc_get_default_async() noexcept {
  const Async async = Async::byDefault();
  return async.isSync() ? sync : async.queue();
}
FERRY_EXPORT void acc_set_default_async(int async) noexcept {
  orAbort(FERRY_ACC_ROUTINE, [&] { asyncOf(async).makeDefault(); });
}

} // namespace ferry::acc::gcc
