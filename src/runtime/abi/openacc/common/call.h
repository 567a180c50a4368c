// What every OpenACC entry point starts with.
#pragma once

#include "abi/openmp/layouts.h"
#include "observe/construct.h"
#include "platform/fatal.h"

// These take the caller's address, so they belong in the exported function itself.
#define FERRY_ACC_DIRECTIVE(kind) ::ferry::acc::callFrom(__builtin_return_address(0), Construct::Kind::kind, nullptr)
#define FERRY_ACC_ROUTINE ::ferry::acc::callFrom(__builtin_return_address(0), Construct::Kind::Routine, __func__)
#define FERRY_ACC_ROUTINE_AS(name) ::ferry::acc::callFrom(__builtin_return_address(0), Construct::Kind::Routine, #name)

namespace ferry::acc {

inline Construct callFrom(const void *returnAddress, Construct::Kind kind, const char *name) {
  return {.kind = kind,
          .language = Construct::Language::OpenACC,
          .site = Site::ofReturnAddress(returnAddress),
          .returnAddress = returnAddress,
          .name = name};
}

// OpenACC has no way to hand an error back, so one ends the program.
template <class Body> auto orAbort(const Construct &construct, Body body) noexcept {
  try {
    return body();
  } catch (...) {
    abortOnCurrentException(construct);
  }
}

} // namespace ferry::acc
