// The OpenMP entry points that a CPU image gets from Ferry in place of libomp's.
#pragma once

#include "host/word_call.h"

#include <ferry/address.h>

#include <string_view>

namespace ferry::host {

// Routines that users call, and entry points that compilers call. Null for a name that is left to libomp.
AnyFunction findRoutine(std::string_view name, DeviceId device);
AnyFunction findConstructEntry(std::string_view name);

// Whether what the imported function does depends on the threads around its caller.
bool dependsOnThreads(std::string_view import);
// Whether the imported function tells a team its number or how many there are.
bool revealsTeams(std::string_view import);

// The number of devices of all kinds.
void setDeviceCount(int count);

template <class Function> AnyFunction anyFunction(Function *function) {
  return reinterpret_cast<AnyFunction>(function);
}

} // namespace ferry::host
