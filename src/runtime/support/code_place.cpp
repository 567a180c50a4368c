#include "support/code_place.h"

#include "support/analysis.h"
#include "support/host_binary.h"

#include <fmt/core.h>

namespace ferry {

Place placeOfReturnAddress(HostAddress address) {
  const std::optional<HostBinary> binary = HostBinary::containing(address);
  if (!binary) return {};
  const Analysis *analysis = Analysis::load();
  Place place = analysis ? analysis->placeOfReturnAddress(address) : Place();
  if (!place.known()) place.file = fmt::format("{}+{:#x}", binary->path, address - binary->loadBias - 1);
  return place;
}

} // namespace ferry
