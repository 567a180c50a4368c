#pragma once

#include "abi/openacc/gcc/abi.h"

namespace ferry::acc::gcc {

// The variables that one thread's C functions have in `declare` directives.
//
// GCC calls at the function's end for `copy`, `copyout` and `create`, but not for `copyin` and `device_resident`.
// Left in the table, those would be taken for whatever comes to lie on the stack there. So they go at the thread's
// first construct after the function has returned.
class DeclaredLocals {
public:
  void declare(const Construct &construct, Accelerator &accelerator, const Clauses &clauses);
  void releaseReturned(const Construct &construct) {
    if (!locals_.empty()) release(construct, {});
  }

private:
  // One call of a function. It has returned once its return address is above the stack's top, or overwritten.
  struct Frame {
    const std::uintptr_t *returnSlot = nullptr; // null if the stack cannot be unwound
    std::uintptr_t returnAddress = 0;

    static Frame calling(const void *returnAddress);
    bool hasReturned() const;
  };
  struct Local {
    Accelerator *accelerator;
    HostRange range;
    Frame frame;
    const void *directive;
  };

  void release(Construct construct, std::optional<Frame> redeclaring);

  std::vector<Local> locals_;
};

} // namespace ferry::acc::gcc
