#pragma once

#include <ferry/address.h>

#include <optional>
#include <string>

namespace ferry {

// The executable or a shared library of this process.
struct HostBinary {
  std::string path;
  HostRange extent;
  HostAddress loadBias;
  bool isExecutable = false;

  static std::optional<HostBinary> containing(HostAddress address);
};

} // namespace ferry
