#include "tool/installation.h"

#include "support/fail.h"

namespace ferry::tool {

std::filesystem::path runtimeDirectory() {
  const auto prefix = std::filesystem::read_symlink("/proc/self/exe").parent_path().parent_path();
  auto directory = prefix / FERRY_RUNTIME_DIR;
  if (!exists(directory / runtimeFileName))
    fail(Error::Kind::Unavailable,
         "the runtime is missing: there is no {}\nmove the installed tree as a whole, or reach bin/ferry by a link",
         (directory / runtimeFileName).string());
  if (directory.string().find_first_of(":;") != std::string::npos)
    fail(Error::Kind::Unavailable,
         "the dynamic loader cannot search {}\ninstall Ferry under a path that has no ':' or ';'", directory.string());
  return directory;
}

} // namespace ferry::tool
