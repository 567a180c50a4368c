#include "machine/image.h"

#include "machine/machine.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/BinaryFormat/MsgPackDocument.h>
#include <llvm/Object/ELF.h>
#include <llvm/Support/MemoryBuffer.h>

#include <sys/auxv.h>

#include <link.h>

namespace fake {
namespace {

using File = llvm::object::ELF64LEFile;
using llvm::support::endian::read16le;
using llvm::support::endian::read32le;

template <class Value> Value valid(llvm::Expected<Value> value) {
  if (!value) throw Misuse{"the image is damaged: " + llvm::toString(value.takeError()), 0};
  return std::move(*value);
}

const File::Elf_Shdr *findSection(const File &file, const std::string &name) {
  for (const auto &section : valid(file.sections()))
    if (valid(file.getSectionName(section)) == name) return &section;
  return nullptr;
}

KernelFacts readCubinKernel(const File &file, const std::string &name) {
  constexpr int withPayload = 4, maxThreads = 0x05, parameter = 0x17, farParameter = 0x45;
  KernelFacts kernel;
  if (const auto *shared = findSection(file, ".nv.shared." + name)) kernel.staticSharedBytes = shared->sh_size;
  const auto *section = findSection(file, ".nv.info." + name);
  require(section, "a kernel has no attributes");
  const auto attributes = valid(file.getSectionContents(*section));
  for (size_t at = 0; at < attributes.size(); at += 4) {
    if (attributes[at] != withPayload) continue;
    if (attributes[at + 1] == maxThreads) kernel.maxThreads = read32le(&attributes[at + 4]);
    kernel.arguments += attributes[at + 1] == parameter || attributes[at + 1] == farParameter;
    at += read16le(&attributes[at + 2]);
  }
  return kernel;
}

// The sizes come from the descriptor, which is what the hardware reads.
void readDescriptor(KernelFacts &kernel, const std::string &descriptor) {
  kernel.staticSharedBytes = read32le(descriptor.data());
  kernel.privateBytes = read32le(&descriptor[4]);
  kernel.argumentBytes = read32le(&descriptor[8]);
  kernel.dynamicStack = (read16le(&descriptor[56]) >> 11 & 1) != 0;
}

void readAmdMetadata(const File &file, Image &image) {
  const auto *section = findSection(file, ".note");
  require(section, "the code object has no metadata");
  llvm::Error error = llvm::Error::success();
  for (const auto &note : file.notes(*section, error)) {
    llvm::msgpack::Document document;
    if (note.getName() != "AMDGPU" || !document.readFromBlob(note.getDescAsStringRef(4), false)) continue;
    auto &root = document.getRoot().getMap();
    image.processor = root["amdhsa.target"].getString().split("--").second.split(':').first;
    for (auto &node : root["amdhsa.kernels"].getArray()) {
      KernelFacts &kernel = image.kernels[node.getMap()[".name"].getString().str()];
      kernel.maxThreads = node.getMap()[".max_flat_workgroup_size"].getUInt();
      for (auto &argument : node.getMap()[".args"].getArray(true)) {
        const bool hidden = argument.getMap()[".value_kind"].getString().starts_with("hidden_");
        kernel.hiddenArguments |= hidden;
        kernel.arguments += !hidden;
      }
    }
  }
  require(!llvm::errorToBool(std::move(error)), "the code object's notes are damaged");
  const unsigned xnack = file.getHeader().e_flags >> 8 & 3, sramecc = file.getHeader().e_flags >> 10 & 3;
  if (xnack >= 2) image.features.emplace_back(xnack == 3 ? "xnack+" : "xnack-");
  if (sramecc >= 2) image.features.emplace_back(sramecc == 3 ? "sramecc+" : "sramecc-");
}

// Empty for a file that has none, or cannot be read.
std::string offloadSection(const std::string &path) {
  const auto buffer = llvm::MemoryBuffer::getFile(path, false, false);
  if (!buffer) return {};
  const File file = valid(File::create((*buffer)->getBuffer()));
  const auto *section = findSection(file, ".llvm.offloading");
  return section ? llvm::toStringRef(valid(file.getSectionContents(*section))).str() : "";
}

size_t sizeOfElf(const void *start) {
  const auto &header = *static_cast<const File::Elf_Ehdr *>(start);
  return std::max<size_t>(header.e_shoff + header.e_shnum * header.e_shentsize,
                          header.e_phoff + header.e_phnum * header.e_phentsize);
}

std::vector<std::string> imagesIn(const std::string &section, std::uint16_t machine) {
  std::vector<std::string> images;
  for (size_t at = 0; (at = section.find("\177ELF\2\1", at)) != std::string::npos; at += sizeOfElf(&section[at]))
    if (read16le(&section[at + offsetof(Elf64_Ehdr, e_machine)]) == machine)
      images.push_back(section.substr(at, sizeOfElf(&section[at])));
  return images;
}

} // namespace

Image::Image(const void *start, std::uint16_t machine) {
  require(start && std::memcmp(start, "\177ELF", 4) == 0, "the image is no ELF file");
  bytes.assign(static_cast<const char *>(start), sizeOfElf(start));
  const File file = valid(File::create(bytes));
  const auto &header = file.getHeader();
  require(header.e_machine == machine, "the image is for another vendor");
  const bool cubin = machine == EM_CUDA;
  if (cubin)
    processor = "sm_" + std::to_string(header.e_flags >> (header.e_ident[EI_ABIVERSION] < 8 ? 0 : 8) & 0xff);
  else
    readAmdMetadata(file, *this);

  const auto *table = findSection(file, cubin ? ".symtab" : ".dynsym");
  require(table, "the image has no symbols");
  const llvm::StringRef names = valid(file.getStringTableForSymtab(*table));
  for (const auto &symbol : valid(file.symbols(table))) {
    if (symbol.isUndefined()) continue;
    const std::string name = valid(symbol.getName(names)).str();
    constexpr int entryPoint = 0x10;
    if (cubin && symbol.getType() == STT_FUNC && (symbol.st_other & entryPoint))
      kernels[name] = readCubinKernel(file, name);
    if (symbol.getType() != STT_OBJECT) continue;
    const auto &section = *valid(file.getSection(symbol.st_shndx));
    std::string contents = section.sh_type == SHT_NOBITS
                               ? std::string(symbol.st_size, '\0')
                               : bytes.substr(section.sh_offset + symbol.st_value - section.sh_addr, symbol.st_size);
    if (!cubin && name.ends_with(".kd"))
      readDescriptor(kernels[name.substr(0, name.size() - 3)], contents);
    else
      variables[name] = std::move(contents);
  }
}

std::vector<std::string> embeddedImages(const std::string &path, std::uint16_t machine) {
  return imagesIn(offloadSection(path), machine);
}

std::string findTwin(const Image &image) {
  std::vector<std::string> paths{settings().binary};
  dl_iterate_phdr(
      [](dl_phdr_info *object, size_t, void *list) {
        static_cast<std::vector<std::string> *>(list)->emplace_back(*object->dlpi_name ? object->dlpi_name
                                                                                       : "/proc/self/exe");
        return 0;
      },
      &paths);
  const std::uint16_t hostMachine = reinterpret_cast<const Elf64_Ehdr *>(getauxval(AT_SYSINFO_EHDR))->e_machine;
  for (const std::string &path : paths) {
    const std::string section = offloadSection(path);
    if (section.find(image.bytes) == std::string::npos) continue;
    const auto twins = imagesIn(section, hostMachine);
    if (!twins.empty()) return twins.front();
  }
  return {};
}

} // namespace fake
