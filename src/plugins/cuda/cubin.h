#pragma once

#include <ferry/plugin.h>

namespace ferry::cuda {

// See plugin::Device::rank. `capability` is 90 for sm_90.
int rankCubin(plugin::Image image, unsigned capability);

} // namespace ferry::cuda
