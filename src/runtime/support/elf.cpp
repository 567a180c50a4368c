#include "support/elf.h"

namespace ferry {

ElfFile openElf(std::span<const std::byte> bytes) {
  const llvm::StringRef contents(reinterpret_cast<const char *>(bytes.data()), bytes.size());
  if (contents.starts_with("BC\xC0\xDE"))
    fail(Error::Kind::Unavailable, "a device image is LLVM bitcode, and Ferry leaves out JIT compilation\n"
                                   "build without -fopenmp-target-jit");
  if (!contents.starts_with("\177ELF\2\1"))
    fail(Error::Kind::Unavailable, "a device image is not a 64-bit little-endian ELF file");

  ElfFile file = unwrap(ElfFile::create(contents));
  for (const auto &segment : unwrap(file.program_headers())) (void)unwrap(file.getSegmentContents(segment));
  (void)unwrap(file.sections());
  return file;
}

} // namespace ferry
