#pragma once

#include "observe/construct.h"

namespace ferry {

// Both are for a catch block at an entry point, and report the exception that it is handling.
[[gnu::cold, gnu::noinline]] void reportCurrentException(const Construct &construct) noexcept;
// Also tells the listeners, flushes the program's output and aborts.
[[noreturn, gnu::cold, gnu::noinline]] void abortOnCurrentException(const Construct &construct) noexcept;

} // namespace ferry
