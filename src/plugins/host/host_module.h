#pragma once

#include <ferry/plugin.h>

namespace ferry::host {

// Whether the image is a shared object for this processor, by its header alone.
bool isNativeImage(plugin::Image image);

std::unique_ptr<plugin::Module> loadModule(plugin::Image image, DeviceId device);

} // namespace ferry::host
