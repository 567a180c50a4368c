#pragma once

#include <string>

namespace ferry::tool {

struct FlagsOptions {
  std::string compiler;
  bool check = false;
};

// Prints the flags that build a program for the CPU device and link it with Ferry.
void printFlags(const FlagsOptions &options);

} // namespace ferry::tool
