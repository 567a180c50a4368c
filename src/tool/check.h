#pragma once

#include "records/finding.h"
#include "tool/run.h"

namespace ferry::tool {

struct CheckOptions {
  std::string json;
  std::vector<std::string> suppress, suppressionFiles;
};

// Returns the exit status.
int runCheck(const CheckOptions &options, const Command &command);

// One finding for each kind, variable and line, in the order of their places.
std::vector<records::Finding> fold(const std::vector<records::Finding> &findings);
std::string describe(const std::vector<records::Finding> &findings);

} // namespace ferry::tool
