#include "support/host_binary.h"

#include <link.h>
#include <unistd.h>

#include <array>
#include <climits>
#include <span>

namespace ferry {
namespace {

struct Mapping {
  HostRange extent;
  HostAddress loadBias;
  const char *name = nullptr;
};

// Until `visit` returns true.
template <class Visit> bool searchMappings(Visit visit) {
  const auto callback = [](dl_phdr_info *info, size_t /*size*/, void *data) {
    std::optional<HostRange> extent;
    for (const auto &header : std::span(info->dlpi_phdr, info->dlpi_phnum)) {
      if (header.p_type != PT_LOAD) continue;
      const auto segment = HostRange::of(HostAddress(info->dlpi_addr + header.p_vaddr), header.p_memsz);
      extent = extent.value_or(segment).hull(segment);
    }
    return extent && (*static_cast<Visit *>(data))(Mapping{*extent, HostAddress(info->dlpi_addr), info->dlpi_name}) ? 1
                                                                                                                    : 0;
  };
  return dl_iterate_phdr(callback, &visit) != 0;
}

const char *executablePath() {
  static constinit std::array<char, PATH_MAX + 1> path{};
  static const bool known = readlink("/proc/self/exe", path.data(), PATH_MAX) > 0;
  return known ? path.data() : "";
}

HostBinary binaryOf(const Mapping &mapping) {
  const bool isExecutable = *mapping.name == '\0';
  return {isExecutable ? executablePath() : mapping.name, mapping.extent, mapping.loadBias, isExecutable};
}

} // namespace

std::optional<HostBinary> HostBinary::containing(HostAddress address) {
  Mapping found;
  if (!searchMappings([&](const Mapping &mapping) { return (found = mapping).extent.contains(address); }))
    return std::nullopt;
  return binaryOf(found);
}

std::vector<HostBinary> HostBinary::all() {
  std::vector<HostBinary> binaries;
  searchMappings([&](const Mapping &mapping) {
    binaries.push_back(binaryOf(mapping));
    return false;
  });
  return binaries;
}

std::uint64_t HostBinary::countLoads() {
  std::uint64_t loads = 0;
  const auto readCount = [](dl_phdr_info *info, size_t /*size*/, void *data) {
    *static_cast<std::uint64_t *>(data) = info->dlpi_adds;
    return 1;
  };
  dl_iterate_phdr(readCount, &loads);
  return loads;
}

} // namespace ferry
