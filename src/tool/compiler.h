#pragma once

#include <string>

namespace ferry::tool {

struct Compiler {
  enum class Family { Clang, Flang, Gcc };

  Family family;
  // Of LLVM or of GCC. Zero for a GCC that cannot be run.
  int release = 0;

  // From the command's name where that tells enough, and otherwise from what it says to `--version`,
  // which also sees through wrappers such as mpicc. Throws if Ferry cannot run what it builds.
  static Compiler identify(const std::string &command);
};

} // namespace ferry::tool
