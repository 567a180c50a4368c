#pragma once

#include <string>

namespace ferry::tool {

struct Compiler {
  enum class Family { Clang, Flang, Gcc };

  Family family;
  // Of LLVM; zero for GCC, whose flags do not depend on it.
  int release = 0;

  // From the command's name where that tells enough, and otherwise from what it says to `--version`,
  // which also sees through wrappers such as mpicc. Throws if Ferry cannot run what it builds.
  static Compiler identify(const std::string &command);
};

} // namespace ferry::tool
