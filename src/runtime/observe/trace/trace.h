// LIBOMPTARGET_INFO and LIBOMPTARGET_DEBUG. Users' scripts read these lines, so they have LLVM's fields.
#pragma once

#include "support/flags.h"
#include "support/source.h"

#include <span>
#include <string>

namespace ferry {
struct Entry;
}

namespace ferry::observe::trace {

// The bits of LIBOMPTARGET_INFO.
enum class Info : std::uint32_t {
  Arguments = 0x01,
  MappingExists = 0x02,
  Table = 0x04,
  MappingChanged = 0x08,
  Kernel = 0x10,
  Transfer = 0x20,
  Absent = 0x40,
};

// Reads both variables.
void start();
// Takes the place of LIBOMPTARGET_INFO from now on.
void select(Flags<Info> info);

// The lines of a device's mapping table, as it stands after the construct at `site`.
std::string describeTable(DeviceId device, Site site, std::span<const Entry> entries);

} // namespace ferry::observe::trace
