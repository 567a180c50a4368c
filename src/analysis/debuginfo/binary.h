#pragma once

#include "support/host_binary.h"
#include "support/source.h"

#include <elfutils/libdw.h>

#include <mutex>
#include <vector>

namespace ferry::debuginfo {

// The symbols and the DWARF of one loaded executable, library or CPU device image. Its use needs `lock()`.
class Binary {
public:
  struct Symbol {
    HostRange range;
    const char *name;
  };

  static std::mutex &lock();
  // Null if no binary holds the address. The result stays valid.
  static Binary *containing(HostAddress address);

  const HostBinary &loaded() const { return loaded_; }
  // The unit and the scopes within it that hold the instruction, outermost first.
  std::vector<Dwarf_Die> scopesAt(HostAddress code);
  // Of the instruction, or of the call to it where it was inlined from a system header.
  Place placeAt(HostAddress code);
  // The variables of all units, namespaces and modules.
  const std::vector<Dwarf_Die> &globals();
  const Symbol *objectAt(HostAddress address);

private:
  explicit Binary(HostBinary loaded);
  void readSymbols();

  HostBinary loaded_;
  Elf *elf_ = nullptr;
  Dwarf *dwarf_ = nullptr;
  std::vector<Dwarf_Die> units_;
  std::optional<std::vector<Dwarf_Die>> globals_;
  std::optional<std::vector<Symbol>> objects_;
};

bool isSystemHeader(std::string_view file);

std::vector<Dwarf_Die> childrenOf(Dwarf_Die parent);
// These also look at the declaration or the abstract instance that the entry refers to.
std::optional<Dwarf_Word> numberOf(Dwarf_Die die, unsigned attribute);
std::string_view nameOf(Dwarf_Die die);

} // namespace ferry::debuginfo
