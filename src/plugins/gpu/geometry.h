#pragma once

#include "gpu/device_runtime.h"
#include "gpu/vendor.h"

namespace ferry::gpu {

// Chooses teams and threads as LLVM's runtime does, so that a tuned kernel keeps its speed.
// `maxThreads` is what the kernel's use of registers allows.
Geometry chooseGeometry(const plugin::Launch &launch, const KernelConfiguration &kernel, std::uint32_t maxThreads,
                        const Traits &traits, const Settings &settings);

} // namespace ferry::gpu
