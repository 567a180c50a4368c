#include "host/image_library.h"

#include <dlfcn.h>
#include <unistd.h>

#include <atomic>

// <link.h> would turn LLVM's ELF constants into macros. This is the first member of its `link_map`.
struct LinkMapHead {
  std::uintptr_t loadBias;
};

namespace ferry::host {
namespace {

using namespace llvm::ELF;

// Debuggers and symbolisers read an image through its descriptor, but hundreds of images must not use up the program's.
constexpr int mostOpenFiles = 48;
constinit std::atomic<int> openFiles = 0;

// The loader binds a hidden, absolute symbol to its value without a search, whatever other libraries define.
void bindImports(const ElfFile &elf, ImageLibrary::ImportResolver resolve, const MemoryFile &file) {
  const DynamicSymbols table(elf);
  std::vector symbols = table.symbols.vec();
  for (auto &symbol : symbols) {
    const AnyFunction function = symbol.isUndefined() ? resolve(table.nameOf(symbol)) : nullptr;
    if (!function) continue;
    symbol.setBindingAndType(STB_LOCAL, STT_FUNC);
    symbol.setVisibility(STV_HIDDEN);
    symbol.st_shndx = SHN_ABS;
    symbol.st_value = reinterpret_cast<std::uintptr_t>(function);
  }
  file.write(table.fileOffset, std::as_bytes(std::span(symbols)));
}

DeviceRange extentOf(const ElfFile &elf, DeviceAddress loadBias) {
  std::optional<DeviceRange> extent;
  for (const auto &header : unwrap(elf.program_headers())) {
    if (header.p_type != PT_LOAD) continue;
    const auto segment = DeviceRange::of(loadBias + header.p_vaddr, header.p_memsz);
    extent = extent.value_or(segment).hull(segment);
  }
  return extent.value_or(DeviceRange());
}

} // namespace

DynamicSymbols::DynamicSymbols(const ElfFile &elf) {
  const auto sections = unwrap(elf.sections());
  const auto *section = std::ranges::find_if(sections, [](const auto &each) { return each.sh_type == SHT_DYNSYM; });
  if (section == sections.end()) fail(Error::Kind::Program, "a device image is damaged: it has no dynamic symbols");
  fileOffset = section->sh_offset;
  symbols = unwrap(elf.symbols(section));
  names = unwrap(elf.getStringTableForSymtab(*section));
}

ImageLibrary::ImageLibrary(const ElfFile &elf, ImportResolver resolve)
    : file_(std::as_bytes(std::span(elf.base(), elf.getBufSize()))) {
  bindImports(elf, resolve, *file_);
  takeOverHooks(elf);

  handle_ = dlopen(file_->path().c_str(), RTLD_LAZY | RTLD_LOCAL);
  if (!handle_) fail(Error::Kind::Unavailable, "cannot load an image on the CPU device: {}", dlerror());
  const LinkMapHead *map = nullptr;
  dlinfo(handle_, RTLD_DI_LINKMAP, static_cast<void *>(&map));
  loadBias_ = DeviceAddress(map->loadBias);
  extent_ = extentOf(elf, loadBias_);

  if (++openFiles <= mostOpenFiles) return;
  --openFiles;
  file_.reset();
}

ImageLibrary::~ImageLibrary() {
  dlclose(handle_);
  if (file_) --openFiles;
}

void ImageLibrary::takeOverHooks(const ElfFile &elf) {
  const auto original = unwrap(elf.dynamicEntries());
  if (original.empty()) fail(Error::Kind::Program, "a device image is damaged: it has no dynamic section");
  std::vector entries = original.vec();
  for (auto &entry : entries) {
    switch (entry.getTag()) {
    case DT_INIT: initialisers_.function = entry.getVal(); break;
    case DT_INIT_ARRAY: initialisers_.array = entry.getVal(); break;
    case DT_INIT_ARRAYSZ: initialisers_.arrayBytes = entry.getVal(); break;
    case DT_FINI: finalisers_.function = entry.getVal(); break;
    case DT_FINI_ARRAY: finalisers_.array = entry.getVal(); break;
    case DT_FINI_ARRAYSZ: finalisers_.arrayBytes = entry.getVal(); break;
    default: continue;
    }
    entry.d_tag = DT_LOOS; // means nothing to the loader
  }
  file_->write(reinterpret_cast<const std::uint8_t *>(original.data()) - elf.base(), std::as_bytes(std::span(entries)));
}

std::span<const AnyFunction> ImageLibrary::arrayOf(const Hooks &hooks) const {
  return {static_cast<const AnyFunction *>((loadBias_ + hooks.array).pointer()),
          hooks.arrayBytes / sizeof(AnyFunction)};
}

void ImageLibrary::runInitialisers() const {
  // The loader would pass the program's arguments and environment; a device has only the second.
  static constinit const char *const noArguments = nullptr;
  const std::array<std::uintptr_t, 3> words{0, HostAddress(&noArguments).bits(), HostAddress(environ).bits()};
  if (initialisers_.function)
    callWithWords(reinterpret_cast<AnyFunction>((loadBias_ + initialisers_.function).bits()), words);
  for (const AnyFunction function : arrayOf(initialisers_)) callWithWords(function, words);
}

void ImageLibrary::runFinalisers() const {
  for (const AnyFunction function : llvm::reverse(arrayOf(finalisers_))) function();
  if (finalisers_.function) reinterpret_cast<AnyFunction>((loadBias_ + finalisers_.function).bits())();
}

} // namespace ferry::host
