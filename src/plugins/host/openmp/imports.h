// The OpenMP entry points that a CPU image gets from Ferry in place of libomp's.
#pragma once

#include "host/word_call.h"

#include <ferry/address.h>

#include <string_view>

namespace ferry::host {

// Null for a name that libomp answers rightly.
AnyFunction findOpenMpImport(std::string_view name, DeviceId device);

// The number of devices of all kinds.
void setDeviceCount(int count);

} // namespace ferry::host
