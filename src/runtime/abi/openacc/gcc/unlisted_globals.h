// A GCC with no offload target does not list a binary's declared globals, unless `ferry flags` has given it a plugin.
// Any global of such a binary may then be declared, and so present without a clause.
#pragma once

#include "abi/openacc/common/accelerator.h"

namespace ferry::acc::gcc {

// The flags for data that a construct requires to be present. `descriptor` is empty unless the data is a Fortran array
// that has one.
MapFlags allowForUnlistedGlobal(Accelerator &accelerator, const Construct &construct, HostRange data,
                                HostRange descriptor, MapFlags flags);

} // namespace ferry::acc::gcc
