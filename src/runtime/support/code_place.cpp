#include "support/code_place.h"

#include "support/host_binary.h"

#include <fmt/core.h>

namespace ferry {

Place placeOfReturnAddress(HostAddress address) {
  const std::optional<HostBinary> binary = HostBinary::containing(address);
  if (!binary) return {};
  return {.file = fmt::format("{}+{:#x}", binary->path, address - binary->loadBias - 1), .function = {}};
}

} // namespace ferry
