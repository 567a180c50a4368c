#pragma once

#include "abi/openmp/device_choice.h"
#include "observe/events.h"

namespace ferry::openmp {

// For a catch block: reports the failure, and ends the program where the specification says so.
[[gnu::cold, gnu::noinline]] void reportRoutineFailure(const Construct &construct) noexcept;

// Runs `body(construct)` for a library routine. If it throws, the error is reported and `failure` returned.
template <class Result, class Body>
Result runRoutine(const char *name, const void *returnAddress, int device, Result failure, Body body) noexcept {
  Construct construct{.device = DeviceId(device),
                      .site = Site::ofReturnAddress(returnAddress),
                      .returnAddress = returnAddress,
                      .name = name};
  struct Announcement {
    const Construct &construct;
    const bool observed = observe::listening();
    void operator()(observe::Phase phase) const {
      if (observed) observe::emit(observe::ConstructRan{phase, construct, nullptr, nullptr});
    }
  };
  try {
    if (!platform::readyDevice(device)) [[unlikely]] {
      platform::start();
      if (device == platform::deviceCount()) construct.device = DeviceId::Host;
    }
    const Announcement announce{construct};
    announce(observe::Phase::Begin);
    Result result = failure;
    try {
      result = body(construct);
    } catch (...) {
      reportRoutineFailure(construct);
    }
    announce(observe::Phase::End);
    return result;
  } catch (...) {
    reportRoutineFailure(construct);
    return failure;
  }
}

inline constexpr int succeeded = 0, failed = -1;

} // namespace ferry::openmp

// The name and the caller of the exported function in which it stands.
#define FERRY_THIS_ROUTINE __func__, __builtin_return_address(0)
