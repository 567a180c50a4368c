#pragma once

#include "tool/run.h"

#include <filesystem>

namespace ferry::tool {

// A run of a program that leaves its records in a temporary folder. The tool outlives it, so a crash loses none.
class Recording {
public:
  // Returns when the program has ended. It finds the folder in `variable`.
  Recording(const Command &command, const char *variable);
  Recording(const Recording &) = delete;
  ~Recording();

  // One for each process that has started the runtime.
  std::vector<std::filesystem::path> journals() const;
  // The program's exit status. If a signal has ended it, the same ends the tool.
  int passOnStatus();

private:
  void removeFolder();

  std::filesystem::path folder_;
  int waitStatus_ = 0;
};

} // namespace ferry::tool
