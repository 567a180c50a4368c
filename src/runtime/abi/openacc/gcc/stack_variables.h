#pragma once

#include "abi/openacc/gcc/abi.h"
#include "abi/openacc/gcc/stack_frame.h"
#include "support/thread_stack.h"

#include <llvm/ADT/DenseSet.h>
#include <llvm/ADT/SmallVector.h>

namespace ferry::acc::gcc {

// The local variables of one thread that may stay in a table when their function returns. There they would be taken
// for whatever comes to lie at their addresses, so they go at the thread's first construct after that.
//
// For `declare copyin` and `device_resident` this is the regular end, since GCC emits no call for it.
// For `enter data` it is the program's mistake, and gets a warning.
class StackVariables {
public:
  void declare(const Construct &construct, Accelerator &accelerator, const Clauses &clauses);
  // For `enter data`, `exit data` and their routines.
  void note(Accelerator &accelerator, Construct::Kind kind, const MapList &list) {
    for (const MapItem &item : list.items)
      if (stack_.contains(item.range.begin)) note(accelerator, kind, item.range.begin);
  }
  void releaseReturned(const Construct &construct) {
    if (!calls_.empty()) findReturned(construct);
  }

private:
  struct Declared {
    Accelerator *accelerator;
    HostRange range;
    Site site;
  };
  struct Call {
    StackFrame frame;
    llvm::SmallVector<Declared, 4> declared;
    // Those that no exit has named since.
    llvm::SmallDenseSet<std::pair<Accelerator *, std::uintptr_t>, 8> entered;
  };

  Call &callHolding(HostAddress variable);
  void note(Accelerator &accelerator, Construct::Kind kind, HostAddress variable);
  void findReturned(const Construct &construct);
  void release(const Construct &construct, const Call &call);

  HostRange stack_ = threadStack();
  std::vector<Call> calls_;
  llvm::DenseSet<std::uintptr_t> sitesWarnedOf_;
};

} // namespace ferry::acc::gcc
