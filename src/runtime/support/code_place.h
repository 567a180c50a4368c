#pragma once

#include "support/source.h"

namespace ferry {

// Where the call that returns to `address` stands. Without a line, `file` is "binary+0xoffset".
Place placeOfReturnAddress(HostAddress address);

} // namespace ferry
