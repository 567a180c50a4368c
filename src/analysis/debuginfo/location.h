#pragma once

#include "debuginfo/binary.h"
#include "debuginfo/frames.h"

namespace ferry::debuginfo {

struct Location {
  std::uintptr_t bits;
  // The variable is not in memory, and `bits` is its value.
  bool isValue = false;
};

// Finds the variables of one frame. It follows the simple expressions that compilers use for arrays and pointers.
class Locator {
public:
  Locator(const Binary &binary, const Frame &frame, Dwarf_Die function);

  std::optional<Location> locate(Dwarf_Die variable) const;

private:
  std::optional<Location> evaluate(Dwarf_Die die, unsigned attributeName) const;
  std::optional<std::uintptr_t> operand(Dwarf_Attribute &attribute, const Dwarf_Op &operation) const;
  std::optional<std::uintptr_t> registerPlus(std::size_t number, std::uintptr_t offset) const;

  const Frame &frame_;
  HostAddress loadBias_;
  std::optional<Location> frameBase_;
};

} // namespace ferry::debuginfo
