#include "support/host_binary.h"

#include <link.h>
#include <unistd.h>

#include <array>
#include <climits>
#include <span>

namespace ferry {
namespace {

struct Search {
  HostAddress address;
  HostRange extent;
  HostAddress loadBias;
  const char *name = nullptr;
};

int matchBinary(dl_phdr_info *info, size_t /*size*/, void *data) {
  auto &search = *static_cast<Search *>(data);
  std::optional<HostRange> extent;
  for (const auto &header : std::span(info->dlpi_phdr, info->dlpi_phnum)) {
    if (header.p_type != PT_LOAD) continue;
    const auto segment = HostRange::of(HostAddress(info->dlpi_addr + header.p_vaddr), header.p_memsz);
    extent = extent.value_or(segment).hull(segment);
  }
  if (!extent || !extent->contains(search.address)) return 0;
  search = {search.address, *extent, HostAddress(info->dlpi_addr), info->dlpi_name};
  return 1;
}

std::string executablePath() {
  std::array<char, PATH_MAX> path{};
  const ssize_t length = readlink("/proc/self/exe", path.data(), path.size());
  return {path.data(), static_cast<size_t>(std::max<ssize_t>(length, 0))};
}

} // namespace

std::optional<HostBinary> HostBinary::containing(HostAddress address) {
  Search search{.address = address, .extent = {}, .loadBias = {}};
  if (dl_iterate_phdr(matchBinary, &search) == 0) return std::nullopt;
  const bool isExecutable = *search.name == '\0';
  return HostBinary{isExecutable ? executablePath() : search.name, search.extent, search.loadBias, isExecutable};
}

} // namespace ferry
