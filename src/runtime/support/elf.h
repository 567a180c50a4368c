#pragma once

#include "support/fail.h"

#include <llvm/Object/ELF.h>

#include <span>

namespace ferry {

using ElfFile = llvm::object::ELF64LEFile;

// Turns the Object library's errors into Ferry's.
template <class Value> Value unwrap(llvm::Expected<Value> expected) {
  if (!expected) fail(Error::Kind::Program, "a device image is damaged: {}", llvm::toString(expected.takeError()));
  return std::move(*expected);
}

// Throws unless `bytes` is a 64-bit little-endian ELF file that holds all of its sections and segments.
ElfFile openElf(std::span<const std::byte> bytes);

} // namespace ferry
