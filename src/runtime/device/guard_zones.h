#pragma once

#include <cstddef>

namespace ferry {

// With a value above zero, each entry, private item and allocation gets that many unused bytes on either side.
// A multiple of 16, set before the first construct.
inline constinit std::size_t guardZoneBytes = 0;

} // namespace ferry
