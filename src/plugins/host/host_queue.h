#pragma once

#include <ferry/plugin.h>

namespace ferry::host {

// Does each piece of work at once, on the calling thread. It has no state, so threads can share it.
std::unique_ptr<plugin::Queue> createQueue();

} // namespace ferry::host
