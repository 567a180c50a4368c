#pragma once

#include <filesystem>

namespace ferry::tool {

inline constexpr const char *runtimeFileName = "libferry.so";

// The folder that holds the runtime, found from this executable so that an installed tree can be moved.
std::filesystem::path runtimeDirectory();

} // namespace ferry::tool
