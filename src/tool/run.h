#pragma once

#include <string>
#include <vector>

namespace ferry::tool {

// A program and its arguments. Never empty.
using Command = std::vector<std::string>;

// Replaces this process with the program, on Ferry's runtime, so that its exit status and signals are its own.
// If it cannot be started, reports why and ends with the shell's status for that: 127 or 126.
[[noreturn]] void execOnFerry(const Command &command);

// Has the programs that this process starts load a library of the runtime's folder before all others.
void preloadFirst(const char *fileName);

} // namespace ferry::tool
