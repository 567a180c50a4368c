#include "gpu/image_facts.h"

#include "gpu/rpc/server.h"
#include "support/elf.h"

#include <cstring>

namespace ferry::gpu {
namespace {

using Section = ElfFile::Elf_Shdr;
using Symbol = ElfFile::Elf_Sym;

// A stripped AMD image keeps only its dynamic symbols, and a cubin has none.
const Section *findSymbolTable(const ElfFile &file) {
  for (const unsigned type : {llvm::ELF::SHT_DYNSYM, llvm::ELF::SHT_SYMTAB})
    for (const Section &section : unwrap(file.sections()))
      if (section.sh_type == type) return &section;
  return nullptr;
}

KernelConfiguration readConfiguration(const ElfFile &file, const Symbol &symbol, llvm::StringRef kernel) {
  const Section &section = *unwrap(file.getSection(symbol.st_shndx));
  KernelConfiguration configuration;
  if (section.sh_type == llvm::ELF::SHT_NOBITS) return configuration;
  const auto contents = unwrap(file.getSectionContents(section));
  const size_t offset = symbol.st_value - section.sh_addr;
  if (offset > contents.size() || contents.size() - offset < sizeof configuration)
    fail(Error::Kind::Program, "a device image is damaged: the environment of kernel {} is cut short", kernel.str());
  std::memcpy(&configuration, contents.data() + offset, sizeof configuration);
  return configuration;
}

bool isRelocated(const ElfFile &file, size_t symbolIndex) {
  const auto namesSymbol = [&](const auto &relocation) { return relocation.getSymbol(false) == symbolIndex; };
  return llvm::any_of(unwrap(file.sections()), [&](const Section &section) {
    return (section.sh_type == llvm::ELF::SHT_RELA && llvm::any_of(unwrap(file.relas(section)), namesSymbol)) ||
           (section.sh_type == llvm::ELF::SHT_REL && llvm::any_of(unwrap(file.rels(section)), namesSymbol));
  });
}

// Each name ends in its priority.
void sortByPriority(std::vector<std::string> &variables) {
  const auto key = [](llvm::StringRef name) {
    unsigned priority = 0;
    return name.rsplit('_').second.getAsInteger(10, priority) ? UINT16_MAX : priority;
  };
  // Equal priorities keep the order of the link.
  std::multimap<unsigned, std::string> ordered;
  for (std::string &variable : variables) ordered.emplace(key(variable), variable);
  llvm::copy(llvm::make_second_range(ordered), variables.begin());
}

} // namespace

ImageFacts::ImageFacts(Image image, const Traits &traits) {
  const ElfFile file = openElf(image);
  const Section *table = findSymbolTable(file);
  if (!table) return;
  const llvm::StringRef names = unwrap(file.getStringTableForSymtab(*table));
  const auto symbols = unwrap(file.symbols(table));
  for (const Symbol &symbol : symbols) {
    if (!symbol.isDefined() || symbol.getType() != llvm::ELF::STT_OBJECT) continue;
    llvm::StringRef name = unwrap(symbol.getName(names));
    if (name.starts_with("__init_array_object_"))
      constructorVariables.push_back(name.str());
    else if (name.starts_with("__fini_array_object_"))
      destructorVariables.push_back(name.str());
    else if (name.consume_back("_kernel_environment"))
      configurations[name] = readConfiguration(file, symbol, name);

    // Since LLVM 20 every image has a client, and few use it.
    for (const char *client : {rpc::clientVariable, rpc::clientPointerVariable})
      if (name == client && (client == rpc::clientPointerVariable || !traits.relocatesVariables ||
                             isRelocated(file, &symbol - symbols.begin())))
        rpcClient = client;
  }
  sortByPriority(constructorVariables);
  sortByPriority(destructorVariables);
}

} // namespace ferry::gpu
