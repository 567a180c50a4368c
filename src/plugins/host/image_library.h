#pragma once

#include "host/memory_file.h"
#include "host/word_call.h"
#include "support/elf.h"

#include <ferry/plugin.h>
#include <llvm/ADT/STLFunctionalExtras.h>

namespace ferry::host {

// A private copy of a shared object in this process. None of its code runs until it is asked for.
class ImageLibrary {
public:
  // The function to which an import is bound, or null to leave it to the dynamic loader.
  using ImportResolver = llvm::function_ref<AnyFunction(std::string_view name)>;

  ImageLibrary(const ElfFile &elf, ImportResolver resolve);
  ImageLibrary(const ImageLibrary &) = delete;
  ~ImageLibrary();

  // What to add to an address in the file.
  DeviceAddress loadBias() const { return loadBias_; }
  DeviceRange extent() const { return extent_; }
  // Empty unless the file is still open.
  std::string_view path() const { return file_ ? std::string_view(file_->path()) : std::string_view(); }

  void runInitialisers() const;
  void runFinalisers() const;

private:
  // Addresses in the file; zero where there is none.
  struct Hooks {
    std::uint64_t function = 0, array = 0, arrayBytes = 0;
  };

  void takeOverHooks(const ElfFile &elf);
  std::span<const AnyFunction> arrayOf(const Hooks &hooks) const;

  std::optional<MemoryFile> file_;
  Hooks initialisers_, finalisers_;
  void *handle_ = nullptr;
  DeviceAddress loadBias_;
  DeviceRange extent_;
};

struct DynamicSymbols {
  std::size_t fileOffset;
  llvm::ArrayRef<ElfFile::Elf_Sym> symbols;
  llvm::StringRef names;

  explicit DynamicSymbols(const ElfFile &elf);
  llvm::StringRef nameOf(const ElfFile::Elf_Sym &symbol) const { return unwrap(symbol.getName(names)); }
};

} // namespace ferry::host
