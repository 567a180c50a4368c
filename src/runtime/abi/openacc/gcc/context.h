#pragma once

#include "abi/openacc/common/per_thread.h"
#include "abi/openacc/gcc/stack_variables.h"

namespace ferry::acc::gcc {

// Like acc::acceleratorFor, with the table brought up to date with what GCC's `declare` leaves unsaid.
inline Accelerator *prepareAccelerator(Construct &construct) {
  Accelerator *accelerator = acceleratorFor(construct);
  if (!accelerator) return nullptr;
  accelerator->noticeGlobals(construct);
  if (StackVariables *locals = PerThread<StackVariables>::find()) locals->releaseReturned(construct);
  return accelerator;
}

} // namespace ferry::acc::gcc
