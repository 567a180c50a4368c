#pragma once

#include <string>

namespace ferry::tool {

struct FlagsOptions {
  std::string compiler;
  bool check = false;
  // For a reader that understands a shell's quotes, and so needs no response file.
  bool quoted = false;
};

// Prints the flags that build a program for the CPU device and link it with Ferry.
void printFlags(const FlagsOptions &options);

} // namespace ferry::tool
