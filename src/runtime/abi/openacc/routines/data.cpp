// The runtime routines that act like data directives, for C and for gfortran's module.
#include "abi/openacc/common/call.h"
#include "abi/openacc/gcc/context.h"
#include "abi/openacc/gcc/descriptor.h"
#include "abi/openacc/gcc/unlisted_globals.h"

namespace ferry::acc::gcc {
namespace {

using enum Construct::Kind;

// Fortran's lengths are signed, and may be those of empty sections.
HostRange rangeOf(const void *data, std::int64_t bytes) {
  return HostRange::of(HostAddress(data), std::max<std::int64_t>(bytes, 0));
}

// The device address of the data, if the routine is a synchronous enter.
void *mapRange(Construct construct, Construct::Kind kind, MapFlags flags, HostRange range, int async) noexcept {
  construct.kind = kind;
  return orAbort(construct, [&]() -> void * {
    Accelerator *accelerator = prepareAccelerator(construct);
    if (!accelerator) return range.begin.pointer();
    if (!range.begin || range.empty()) return nullptr;
    if (flags.any(Map::Present)) flags = allowForUnlistedGlobal(*accelerator, construct, range, {}, flags);
    JobHandle job = accelerator->createJob(construct);
    job->list().add({range, range.begin, Name(), flags | Map::Own, job->list().addWord(0)});
    if (kind != Update) PerThread<StackVariables>::get().note(*accelerator, kind, job->list());
    accelerator->run(job, asyncOf(async));
    return job ? reinterpret_cast<void *>(job->list().words.front()) : nullptr;
  });
}

void linkPointer(Construct construct, Construct::Kind kind, PointerLink::Rule rule, void **pointer,
                 int async) noexcept {
  construct.kind = kind;
  orAbort(construct, [&] {
    Accelerator *accelerator = prepareAccelerator(construct);
    if (!accelerator || !pointer) return;
    JobHandle job = accelerator->createJob(construct);
    const HostAddress value(*pointer);
    job->list().links.push_back({.pointer = HostAddress(pointer), .pointee = value, .value = value, .rule = rule});
    accelerator->run(job, asyncOf(async));
  });
}

int isPresent(Construct construct, HostRange range) noexcept {
  return orAbort(construct, [&] {
    Accelerator *accelerator = prepareAccelerator(construct);
    return range.begin && (!accelerator || accelerator->device().environment.find(range)) ? 1 : 0;
  });
}

} // namespace

// A Fortran routine takes a length of either kind, or a whole array.
// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are names and types
#define FERRY_ACC_DATA_ROUTINE(Result, name, kind, flags)                                                              \
  FERRY_EXPORT Result name(void *data, size_t bytes) noexcept {                                                        \
    return static_cast<Result>(mapRange(FERRY_ACC_ROUTINE, kind, flags, rangeOf(data, bytes), sync));                  \
  }                                                                                                                    \
  FERRY_EXPORT void name##_32_h_(void *data, const std::int32_t *bytes) noexcept {                                     \
    mapRange(FERRY_ACC_ROUTINE_AS(name), kind, flags, rangeOf(data, *bytes), sync);                                    \
  }                                                                                                                    \
  FERRY_EXPORT void name##_64_h_(void *data, const std::int64_t *bytes) noexcept {                                     \
    mapRange(FERRY_ACC_ROUTINE_AS(name), kind, flags, rangeOf(data, *bytes), sync);                                    \
  }                                                                                                                    \
  FERRY_EXPORT void name##_array_h_(const Descriptor *array) noexcept {                                                \
    mapRange(FERRY_ACC_ROUTINE_AS(name), kind, flags, array->elements(), sync);                                        \
  }

#define FERRY_ACC_DATA_ROUTINES(Result, name, kind, flags)                                                             \
  FERRY_ACC_DATA_ROUTINE(Result, name, kind, flags)                                                                    \
  FERRY_EXPORT void name##_async(void *data, size_t bytes, int async) noexcept {                                       \
    mapRange(FERRY_ACC_ROUTINE, kind, flags, rangeOf(data, bytes), async);                                             \
  }                                                                                                                    \
  FERRY_EXPORT void name##_async_32_h_(void *data, const std::int32_t *bytes, const int *async) noexcept {             \
    mapRange(FERRY_ACC_ROUTINE_AS(name##_async), kind, flags, rangeOf(data, *bytes), *async);                          \
  }                                                                                                                    \
  FERRY_EXPORT void name##_async_64_h_(void *data, const std::int64_t *bytes, const int *async) noexcept {             \
    mapRange(FERRY_ACC_ROUTINE_AS(name##_async), kind, flags, rangeOf(data, *bytes), *async);                          \
  }                                                                                                                    \
  FERRY_EXPORT void name##_async_array_h_(const Descriptor *array, const int *async) noexcept {                        \
    mapRange(FERRY_ACC_ROUTINE_AS(name##_async), kind, flags, array->elements(), *async);                              \
  }

#define FERRY_ACC_POINTER_ROUTINES(name, kind, rule)                                                                   \
  FERRY_EXPORT void name(void **pointer) noexcept {                                                                    \
    linkPointer(FERRY_ACC_ROUTINE, kind, PointerLink::Rule::rule, pointer, sync);                                      \
  }                                                                                                                    \
  FERRY_EXPORT void name##_async(void **pointer, int async) noexcept {                                                 \
    linkPointer(FERRY_ACC_ROUTINE, kind, PointerLink::Rule::rule, pointer, async);                                     \
  }
// NOLINTEND(bugprone-macro-parentheses)

FERRY_ACC_DATA_ROUTINES(void *, acc_copyin, Enter, Map::To)
FERRY_ACC_DATA_ROUTINES(void *, acc_create, Enter, MapFlags())
FERRY_ACC_DATA_ROUTINES(void, acc_copyout, Exit, Map::From)
FERRY_ACC_DATA_ROUTINES(void, acc_copyout_finalize, Exit, Map::From | Map::Delete)
FERRY_ACC_DATA_ROUTINES(void, acc_delete, Exit, MapFlags())
FERRY_ACC_DATA_ROUTINES(void, acc_delete_finalize, Exit, Map::Delete)
FERRY_ACC_DATA_ROUTINES(void, acc_update_device, Update, Map::To | Map::Present)
FERRY_ACC_DATA_ROUTINES(void, acc_update_self, Update, Map::From | Map::Present)
FERRY_ACC_DATA_ROUTINE(void *, acc_present_or_copyin, Enter, Map::To)
FERRY_ACC_DATA_ROUTINE(void *, acc_present_or_create, Enter, MapFlags())

FERRY_EXPORT void *acc_pcopyin(void *data, size_t bytes) noexcept {
  return mapRange(FERRY_ACC_ROUTINE, Enter, Map::To, rangeOf(data, bytes), sync);
}
FERRY_EXPORT void *acc_pcreate(void *data, size_t bytes) noexcept {
  return mapRange(FERRY_ACC_ROUTINE, Enter, {}, rangeOf(data, bytes), sync);
}

FERRY_ACC_POINTER_ROUTINES(acc_attach, Enter, Counted)
FERRY_ACC_POINTER_ROUTINES(acc_detach, Exit, Counted)
FERRY_ACC_POINTER_ROUTINES(acc_detach_finalize, Exit, DetachAll)

FERRY_EXPORT int acc_is_present(void *data, size_t bytes) noexcept {
  return isPresent(FERRY_ACC_ROUTINE, rangeOf(data, bytes));
}
FERRY_EXPORT int acc_is_present_32_h_(void *data, const std::int32_t *bytes) noexcept {
  return isPresent(FERRY_ACC_ROUTINE, rangeOf(data, *bytes));
}
FERRY_EXPORT int acc_is_present_64_h_(void *data, const std::int64_t *bytes) noexcept {
  return isPresent(FERRY_ACC_ROUTINE, rangeOf(data, *bytes));
}
FERRY_EXPORT int acc_is_present_array_h_(const Descriptor *array) noexcept {
  return isPresent(FERRY_ACC_ROUTINE, array->elements());
}

} // namespace ferry::acc::gcc
