#include "abi/openmp/routine.h"

#include "platform/fatal.h"

namespace ferry::openmp {

void reportRoutineFailure(const Construct &construct) noexcept {
  const int device = number(construct.device);
  const bool exists = device >= initialDevice && device < platform::deviceCount();
  if (device == invalidDevice || (!exists && platform::offloadPolicy() == platform::OffloadPolicy::Mandatory))
    abortOnCurrentException(construct);
  reportCurrentException(construct);
}

} // namespace ferry::openmp
