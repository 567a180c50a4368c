// The entry points of older compilers, which LLVM's runtime still exports. The `nowait` forms take further
// arguments, the dependences, which libomp has already waited for.
#include "abi/openmp/constructs.h"

#include <utility>

using namespace ferry::openmp;
using Kind = ferry::Construct::Kind;

namespace {

constinit thread_local std::uint64_t nextTripCount = 0;

int runOlderRegion(const Call &call, const void *kernel, const Arguments &list, std::int32_t teams = -1,
                   std::int32_t threads = 0) {
  return runRegion(call, kernel, teams,
                   {2,
                    list.count,
                    list.bases,
                    list.begins,
                    list.sizes,
                    list.types,
                    list.names,
                    list.mappers,
                    std::exchange(nextTripCount, 0),
                    {},
                    {teams},
                    {threads},
                    0});
}

} // namespace

#define FERRY_ITEMS                                                                                                    \
  std::uint32_t count, void **bases, void **begins, const std::int64_t *sizes, const std::uint64_t *types
#define FERRY_NAMES const char *const *names, const Mapper *mappers

#define FERRY_OLD_DATA_ENTRY_POINT(name, kind, nowait)                                                                 \
  FERRY_EXPORT void name(std::int64_t device, FERRY_ITEMS) noexcept {                                                  \
    runDataConstruct(kind, {nullptr, __builtin_return_address(0), device, nowait},                                     \
                     {count, bases, begins, sizes, types, nullptr, nullptr});                                          \
  }

FERRY_OLD_DATA_ENTRY_POINT(__tgt_target_data_begin, Kind::Enter, false)
FERRY_OLD_DATA_ENTRY_POINT(__tgt_target_data_end, Kind::Exit, false)
FERRY_OLD_DATA_ENTRY_POINT(__tgt_target_data_update, Kind::Update, false)
FERRY_OLD_DATA_ENTRY_POINT(__tgt_target_data_begin_nowait, Kind::Enter, true)
FERRY_OLD_DATA_ENTRY_POINT(__tgt_target_data_end_nowait, Kind::Exit, true)
FERRY_OLD_DATA_ENTRY_POINT(__tgt_target_data_update_nowait, Kind::Update, true)

#define FERRY_REGION_ENTRY_POINTS(wait, nowait)                                                                        \
  FERRY_EXPORT int __tgt_target##wait(std::int64_t device, const void *kernel, FERRY_ITEMS) noexcept {                 \
    return runOlderRegion({nullptr, __builtin_return_address(0), device, nowait}, kernel,                              \
                          {count, bases, begins, sizes, types, nullptr, nullptr});                                     \
  }                                                                                                                    \
  FERRY_EXPORT int __tgt_target_teams##wait(std::int64_t device, const void *kernel, FERRY_ITEMS, std::int32_t teams,  \
                                            std::int32_t threads) noexcept {                                           \
    return runOlderRegion({nullptr, __builtin_return_address(0), device, nowait}, kernel,                              \
                          {count, bases, begins, sizes, types, nullptr, nullptr}, teams, threads);                     \
  }                                                                                                                    \
  FERRY_EXPORT int __tgt_target##wait##_mapper(const Ident *ident, std::int64_t device, const void *kernel,            \
                                               FERRY_ITEMS, FERRY_NAMES) noexcept {                                    \
    return runOlderRegion({ident, __builtin_return_address(0), device, nowait}, kernel,                                \
                          {count, bases, begins, sizes, types, names, mappers});                                       \
  }                                                                                                                    \
  FERRY_EXPORT int __tgt_target_teams##wait##_mapper(const Ident *ident, std::int64_t device, const void *kernel,      \
                                                     FERRY_ITEMS, FERRY_NAMES, std::int32_t teams,                     \
                                                     std::int32_t threads) noexcept {                                  \
    return runOlderRegion({ident, __builtin_return_address(0), device, nowait}, kernel,                                \
                          {count, bases, begins, sizes, types, names, mappers}, teams, threads);                       \
  }

FERRY_REGION_ENTRY_POINTS(, false)
FERRY_REGION_ENTRY_POINTS(_nowait, true)

FERRY_EXPORT int __tgt_target_kernel_nowait(const Ident *ident, std::int64_t device, std::int32_t teams,
                                            std::int32_t /*threads*/, const void *kernel,
                                            const KernelArguments *arguments) noexcept {
  return runRegion({ident, __builtin_return_address(0), device, true}, kernel, teams, *arguments);
}

FERRY_EXPORT void __kmpc_push_target_tripcount(std::int64_t /*device*/, std::uint64_t count) noexcept {
  nextTripCount = count;
}

FERRY_EXPORT void __kmpc_push_target_tripcount_mapper(const Ident * /*ident*/, std::int64_t /*device*/,
                                                      std::uint64_t count) noexcept {
  nextTripCount = count;
}
