#pragma once

#include <ferry/address.h>

namespace ferry::acc::gcc {

// One call of a function.
struct StackFrame {
  // It ends with the return address. Empty if the frame is not known, and then it never returns.
  HostRange extent;
  std::uintptr_t returnAddress = 0;

  // Unwinds the stack, which takes about a microsecond.
  static StackFrame holding(HostAddress variable);

  // Whether its return address is beyond the stack's top, or overwritten. A second call from the same place looks
  // like the first.
  bool hasReturned(HostAddress top) const;
};

} // namespace ferry::acc::gcc
