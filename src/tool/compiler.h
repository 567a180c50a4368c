#pragma once

#include <string>

namespace ferry::tool {

struct Compiler {
  enum class Family { Clang, Flang, Gcc };

  Family family;
  // Of LLVM.
  int release = 0;
  // Of GCC, such as 16.2.0. Empty for one that cannot be run.
  std::string version;

  // From the command's name where that tells enough, and otherwise from what it says to `--version`,
  // which also sees through wrappers such as mpicc. Throws if Ferry cannot run what it builds.
  static Compiler identify(const std::string &command);
};

} // namespace ferry::tool
