#include "abi/openacc/gcc/offload_tables.h"

#include "support/elf.h"

#include <dlfcn.h>

namespace ferry::acc {
namespace {

using Section = ElfFile::Elf_Shdr;

struct TableRow {
  HostAddress address;
  std::size_t bytes;

  // A `link` variable gets storage only from a data clause, and regions reach it through their arguments.
  bool isLink() const { return bytes >> 63 != 0; }
};

class LoadedFile {
public:
  LoadedFile(const HostBinary &binary, const llvm::MemoryBuffer &contents)
      : binary_(binary), file_(openElf(std::as_bytes(std::span(contents.getBufferStart(), contents.getBufferSize())))) {
  }

  std::span<const TableRow> table() const {
    const HostRange rows = sectionCalled(".gnu.offload_vars");
    return {static_cast<const TableRow *>(rows.begin.pointer()), rows.size() / sizeof(TableRow)};
  }

  // A GCC that lists globals also lists regions, and one that does not has only the plugin's list.
  bool lacksList() const { return table().empty() && sectionCalled(".gnu.offload_funcs").empty() && imports("GOACC_"); }

  bool imports(llvm::StringRef prefix) const {
    for (const Section &section : unwrap(file_.sections())) {
      if (section.sh_type != llvm::ELF::SHT_DYNSYM) continue;
      const llvm::StringRef names = unwrap(file_.getStringTableForSymtab(section));
      for (const auto &symbol : unwrap(file_.symbols(&section)))
        if (symbol.isUndefined() && unwrap(symbol.getName(names)).starts_with(prefix)) return true;
    }
    return false;
  }

  // The file cannot tell for a variable that the loader has written to, or that lives in another binary.
  std::span<const std::byte> initialValueOf(HostRange variable) {
    const std::span present(static_cast<const std::byte *>(variable.begin.pointer()), variable.size());
    if (isRelocated(variable)) return present;
    for (const Section &section : unwrap(file_.sections())) {
      const bool isData = (section.sh_flags & (llvm::ELF::SHF_ALLOC | llvm::ELF::SHF_TLS)) == llvm::ELF::SHF_ALLOC;
      if (!isData || !rangeOf(section).contains(variable)) continue;
      if (section.sh_type == llvm::ELF::SHT_NOBITS) return {};
      const auto contents = unwrap(file_.getSectionContents(section));
      return std::as_bytes(std::span(contents.data() + (variable.begin - rangeOf(section).begin), variable.size()));
    }
    return present;
  }

private:
  HostRange rangeOf(const Section &section) const {
    return HostRange::of(binary_.loadBias + section.sh_addr, section.sh_size);
  }

  HostRange sectionCalled(llvm::StringRef name) const {
    for (const Section &section : unwrap(file_.sections()))
      if (unwrap(file_.getSectionName(section)) == name && binary_.extent.contains(rangeOf(section)))
        return rangeOf(section);
    return {};
  }

  bool isRelocated(HostRange variable) {
    if (relocated_.empty()) readRelocations();
    return variable.contains(*std::ranges::lower_bound(relocated_, variable.begin));
  }

  void readRelocations() {
    const auto add = [&](const auto &relocations) {
      for (const auto &relocation : relocations) relocated_.push_back(binary_.loadBias + relocation.r_offset);
    };
    for (const Section &section : unwrap(file_.sections())) {
      if ((section.sh_flags & llvm::ELF::SHF_ALLOC) == 0) continue;
      if (section.sh_type == llvm::ELF::SHT_RELA) add(unwrap(file_.relas(section)));
      if (section.sh_type == llvm::ELF::SHT_RELR) add(file_.decode_relrs(unwrap(file_.relrs(section))));
    }
    relocated_.emplace_back(~std::uintptr_t{0});
    std::ranges::sort(relocated_);
  }

  const HostBinary &binary_;
  ElfFile file_;
  std::vector<HostAddress> relocated_; // sorted, with a sentinel
};

} // namespace

void keepLoaded(const HostBinary &binary) {
  if (!binary.isExecutable) dlopen(binary.path.c_str(), RTLD_LAZY | RTLD_NOLOAD | RTLD_NODELETE);
}

OffloadTables OffloadTables::read() {
  OffloadTables tables;
  const std::vector<HostBinary> binaries = HostBinary::all();
  std::vector<LoadedFile> files;
  for (const HostBinary &binary : binaries) {
    if (binary.isExecutable) tables.executable = binary.extent;
    // The kernel's own library has no file.
    auto contents = llvm::MemoryBuffer::getFile(binary.isExecutable ? "/proc/self/exe" : binary.path, false, false);
    if (!contents) continue;
    LoadedFile &file = files.emplace_back(binary, *tables.files.emplace_back(std::move(*contents)));
    const std::span<const TableRow> table = file.table();
    const size_t known = tables.variables.size();
    for (const TableRow &row : table) {
      if (row.isLink() || row.bytes == 0) continue;
      const HostRange host = HostRange::of(row.address, row.bytes);
      tables.variables.push_back({host, file.initialValueOf(host)});
    }
    if (tables.variables.size() > known) keepLoaded(binary);
    if (file.lacksList()) tables.unlisted.push_back(binary.extent);
  }
  tables.hasUpdateDirective = !tables.variables.empty() && std::ranges::any_of(files, [](const LoadedFile &file) {
    return file.imports("GOACC_update");
  });
  return tables;
}

} // namespace ferry::acc
