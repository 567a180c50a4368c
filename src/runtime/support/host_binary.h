#pragma once

#include <ferry/address.h>

#include <optional>
#include <string>
#include <vector>

namespace ferry {

// The executable or a shared library of this process.
struct HostBinary {
  std::string path;
  HostRange extent;
  HostAddress loadBias;
  bool isExecutable = false;

  static std::optional<HostBinary> containing(HostAddress address);
  static std::vector<HostBinary> all();
  // Grows whenever a binary is loaded.
  static std::uint64_t countLoads();
};

} // namespace ferry
