#pragma once

#include <ferry/plugin.h>

namespace ferry::amdgpu {

// AMD GPUs, through ROCr, which is AMD's HSA runtime.
std::unique_ptr<plugin::Plugin> createPlugin();

} // namespace ferry::amdgpu
