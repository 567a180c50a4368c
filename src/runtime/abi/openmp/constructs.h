#pragma once

#include "abi/openmp/layouts.h"
#include "observe/construct.h"

namespace ferry::openmp {

// Where and how a program called.
struct Call {
  const Ident *ident;
  const void *returnAddress;
  std::int64_t device;
  bool nowait = false;
};

// A failure ends the program.
void runDataConstruct(Construct::Kind kind, const Call &call, const Arguments &arguments) noexcept;
// Zero if the region ran; otherwise the program runs it on the host.
int runRegion(const Call &call, const void *kernel, std::int32_t teams, const KernelArguments &arguments) noexcept;

} // namespace ferry::openmp
