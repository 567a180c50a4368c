// GCC lists the globals of `declare` directives in the section .gnu.offload_vars, and registers that list only
// together with a GPU image. So it is read from the files.
#pragma once

#include "support/host_binary.h"

#include <llvm/Support/MemoryBuffer.h>

#include <ferry/address.h>

#include <span>
#include <vector>

namespace ferry::acc {

struct DeclaredVariable {
  HostRange host;
  // What it held when it was loaded. Empty if that was all zeros.
  std::span<const std::byte> initialValue;
};

// A binary must outlast the device's copies of its globals.
void keepLoaded(const HostBinary &binary);

struct OffloadTables {
  std::vector<DeclaredVariable> variables;
  // Whether some binary has an `update` directive. Only set if there are variables.
  bool hasUpdateDirective = false;
  HostRange executable;
  // The binaries that have directives and no list.
  std::vector<HostRange> unlisted;
  // The initial values lie in these.
  std::vector<std::unique_ptr<llvm::MemoryBuffer>> files;

  // Of every loaded binary. One that has such variables cannot be unloaded afterwards.
  static OffloadTables read();
};

} // namespace ferry::acc
