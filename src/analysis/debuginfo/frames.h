// The calling thread's stack, frame by frame.
#pragma once

#include <ferry/address.h>

#include <llvm/ADT/STLFunctionalExtras.h>

#include <array>
#include <optional>

namespace ferry::debuginfo {

struct Frame {
  // Where the frame's function goes on when its call returns.
  HostAddress resumesAt;
  // From its stack pointer to just past its own return address.
  HostRange extent;
  // By DWARF's numbers; only those that a call preserves are known.
  std::array<std::optional<std::uintptr_t>, 16> registers;
};

// Innermost first, until `visit` returns false.
void forEachFrame(llvm::function_ref<bool(const Frame &)> visit);

// Nothing if the address cannot be read.
std::optional<std::uintptr_t> readWord(HostAddress address);

} // namespace ferry::debuginfo
