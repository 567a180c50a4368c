#pragma once

#include <string>
#include <vector>

namespace ferry::tool {

struct MergeOptions {
  std::vector<std::string> files;
  std::string json;
};

// Prints the ranks' findings or profiles as one. Returns 1 if there are findings.
int runMerge(const MergeOptions &options);

} // namespace ferry::tool
