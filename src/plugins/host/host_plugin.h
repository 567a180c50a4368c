// CPU devices: each has memory and copies of the globals of its own, and runs kernels on the calling thread.
#pragma once

#include <ferry/plugin.h>

namespace ferry::host {

std::unique_ptr<plugin::Plugin> createPlugin();

} // namespace ferry::host
