// Include it after <gcc-plugin.h>.
#pragma once

#include <plugin-version.h>

// Whether the GCC that loads a plugin is the version that it was built for. GCC's own test also compares the options
// of `configure`, and package managers rewrite the paths in those.
inline bool isSameVersion(const plugin_gcc_version &loader) {
  return strcmp(loader.basever, gcc_version.basever) == 0 && strcmp(loader.datestamp, gcc_version.datestamp) == 0;
}
