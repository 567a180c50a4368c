#pragma once

#include <ferry/plugin.h>

namespace ferry::cuda {

// NVIDIA GPUs, through the CUDA Driver API.
std::unique_ptr<plugin::Plugin> createPlugin();

} // namespace ferry::cuda
