#pragma once

#include "abi/openmp/layouts.h"
#include "mapping/map_list.h"
#include "observe/construct.h"

namespace ferry::openmp {

// Adds the section of a strided update, such as `a[1:2][1:3:2]`, that the argument at `position` describes.
[[gnu::noinline]] void addStrided(const Construct &construct, MapList &list, const Arguments &arguments,
                                  std::uint32_t position, MapFlags flags);

} // namespace ferry::openmp
