// The records that LLVM's OpenMP device runtime shares with its host. Releases 19 to 22 agree on them.
#pragma once

#include <ferry/address.h>

namespace ferry::gpu {

enum class ExecutionMode : std::uint8_t {
  Bare = 0,        // uses no device runtime
  Generic = 1,     // a team's main thread, in a warp of its own, wakes the others
  Spmd = 2,        // all threads run from the start
  GenericSpmd = 3, // written as generic, and optimised into SPMD
  SpmdNoLoop = 6,  // each thread runs one iteration at most
};

// The start of the constant `KERNEL_kernel_environment`. A bound below one is no bound.
struct KernelConfiguration {
  std::uint8_t usesStateMachine = 0, mayNest = 0;
  ExecutionMode mode = ExecutionMode::Bare;
  std::int32_t minThreads = 0, maxThreads = 0, minTeams = 0, maxTeams = 0;
  std::uint32_t reductionRecordBytes = 0, reductionRecords = 0;
};
static_assert(sizeof(KernelConfiguration) == 28);

// The variable `__omp_rtl_device_environment`.
struct DeviceEnvironment {
  std::uint32_t debugKinds, deviceCount, deviceNumber, dynamicSharedBytes;
  std::uint64_t clockHertz;
  DeviceAddress indirectFunctions;
  std::uint64_t indirectFunctionCount, residentWarps;
};
static_assert(sizeof(DeviceEnvironment) == 48);

// What a kernel's first argument points to. Only a reduction across teams reads it.
struct LaunchEnvironment {
  std::uint32_t teamsArrived = 0, teamsReduced = 0;
  DeviceAddress reductionBuffer;
};

// The variable `__omp_rtl_device_memory_pool`, from which LLVM 19 serves `malloc` where the driver does not.
struct DeviceHeap {
  DeviceAddress begin;
  std::uint64_t bytes;
};

} // namespace ferry::gpu
