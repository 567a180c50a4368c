#pragma once

#include "mapping/entry.h"
#include "mapping/map_list.h"
#include "observe/construct.h"

namespace ferry {

[[noreturn, gnu::cold, gnu::noinline]] void failAbsent(const Construct &construct, Name name, HostRange range);
[[noreturn, gnu::cold, gnu::noinline]] void failPartlyPresent(const Construct &construct, Name name, HostRange range,
                                                              const Entry &conflict);

// "'name' at file:line:column", as far as they are known.
[[gnu::cold, gnu::noinline]] std::string describeOrigin(const Entry &entry);

} // namespace ferry
