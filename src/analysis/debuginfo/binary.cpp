#include "debuginfo/binary.h"

#include <dwarf.h>
#include <fcntl.h>
#include <gelf.h>
#include <unistd.h>

#include <ranges>

namespace ferry::debuginfo {
namespace {

bool isFunction(Dwarf_Die die) {
  return dwarf_tag(&die) == DW_TAG_subprogram || dwarf_tag(&die) == DW_TAG_inlined_subroutine;
}

bool isContainer(Dwarf_Die die) { return dwarf_tag(&die) == DW_TAG_namespace || dwarf_tag(&die) == DW_TAG_module; }

// GCC nests an outlined region, a lambda or a contained procedure in a scope whose own code lies elsewhere, which
// dwarf_getscopes does not search.
bool descend(Dwarf_Die scope, Dwarf_Addr address, std::vector<Dwarf_Die> &path) {
  path.push_back(scope);
  const bool holds = dwarf_haspc(&scope, address) > 0;
  const std::vector<Dwarf_Die> children = childrenOf(scope);
  for (Dwarf_Die child : children)
    if (dwarf_haspc(&child, address) > 0) return descend(child, address, path);
  if (holds && path.size() > 1) return true;
  for (Dwarf_Die child : children) {
    const int tag = dwarf_tag(&child);
    const bool mayNest = isContainer(child) || tag == DW_TAG_subprogram || tag == DW_TAG_lexical_block ||
                         tag == DW_TAG_structure_type || tag == DW_TAG_class_type;
    if (mayNest && descend(child, address, path)) return true;
  }
  if (!holds) path.pop_back();
  return holds;
}

void collectVariables(Dwarf_Die scope, std::vector<Dwarf_Die> &variables) {
  for (Dwarf_Die child : childrenOf(scope)) {
    if (isContainer(child)) collectVariables(child, variables);
    if (dwarf_tag(&child) == DW_TAG_variable && dwarf_hasattr(&child, DW_AT_location)) variables.push_back(child);
  }
}

// As the compiler was given it, which is how its messages and its construct's sites have it.
std::string asGiven(Dwarf_Die unit, const char *file) {
  std::string_view path = file ? file : "";
  const std::string_view given = nameOf(unit);
  Dwarf_Attribute attribute;
  const char *directory = dwarf_formstring(dwarf_attr(&unit, DW_AT_comp_dir, &attribute));
  if (directory && !given.starts_with('/') && path.starts_with(std::string(directory) + '/'))
    path.remove_prefix(std::string_view(directory).size() + 1);
  return std::string(path);
}

} // namespace

std::vector<Dwarf_Die> childrenOf(Dwarf_Die parent) {
  std::vector<Dwarf_Die> children;
  Dwarf_Die child;
  for (int status = dwarf_child(&parent, &child); status == 0; status = dwarf_siblingof(&child, &child))
    children.push_back(child);
  return children;
}

std::optional<Dwarf_Word> numberOf(Dwarf_Die die, unsigned attribute) {
  Dwarf_Attribute found;
  Dwarf_Word value = 0;
  if (dwarf_formudata(dwarf_attr_integrate(&die, attribute, &found), &value) != 0) return std::nullopt;
  return value;
}

std::string_view nameOf(Dwarf_Die die) {
  const char *name = dwarf_diename(&die);
  return name ? name : "";
}

bool isSystemHeader(std::string_view file) {
  return file.contains("/include/c++/") || file.starts_with("/usr/include/") || file.starts_with("/usr/lib/");
}

std::mutex &Binary::lock() {
  static constinit std::mutex mutex;
  return mutex;
}

Binary *Binary::containing(HostAddress address) {
  static auto *opened = new std::vector<Binary *>;
  const std::optional<HostBinary> loaded = HostBinary::containing(address);
  if (!loaded) return nullptr;
  for (Binary *binary : *opened)
    if (binary->loaded_.extent == loaded->extent && binary->loaded_.path == loaded->path) return binary;
  return opened->emplace_back(new Binary(*loaded));
}

Binary::Binary(HostBinary loaded) : loaded_(std::move(loaded)) {
  // The link still leads to an executable that has been rebuilt since it started.
  const int file = open(loaded_.isExecutable ? "/proc/self/exe" : loaded_.path.c_str(), O_RDONLY | O_CLOEXEC);
  if (file < 0) return;
  elf_version(EV_CURRENT);
  elf_ = elf_begin(file, ELF_C_READ_MMAP_PRIVATE, nullptr);
  elf_cntl(elf_, ELF_C_FDREAD);
  close(file);
  if (elf_) dwarf_ = dwarf_begin_elf(elf_, DWARF_C_READ, nullptr);
  Dwarf_Die root;
  for (Dwarf_CU *unit = nullptr; dwarf_get_units(dwarf_, unit, &unit, nullptr, nullptr, &root, nullptr) == 0;)
    units_.push_back(root);
}

// Clang writes no index of the units' addresses, so each is asked.
std::vector<Dwarf_Die> Binary::scopesAt(HostAddress code) {
  std::vector<Dwarf_Die> path;
  for (Dwarf_Die unit : units_)
    if (dwarf_haspc(&unit, code - loaded_.loadBias) > 0 && descend(unit, code - loaded_.loadBias, path)) break;
  return path;
}

Place Binary::placeAt(HostAddress code) {
  const std::vector<Dwarf_Die> scopes = scopesAt(code);
  if (scopes.empty()) return {};
  Dwarf_Die unit = scopes.front();
  Dwarf_Line *row = dwarf_getsrc_die(&unit, code - loaded_.loadBias);
  int line = 0, column = 0;
  dwarf_lineno(row, &line);
  dwarf_linecol(row, &column);
  Place place{asGiven(unit, dwarf_linesrc(row, nullptr, nullptr)), {}, unsigned(line), unsigned(column)};

  Dwarf_Files *files = nullptr;
  dwarf_getsrcfiles(&unit, &files, nullptr);
  for (const Dwarf_Die scope : scopes | std::views::reverse | std::views::filter(isFunction)) {
    place.function = nameOf(scope);
    const auto caller = numberOf(scope, DW_AT_call_file);
    if (!caller || !isSystemHeader(place.file)) break;
    place.file = asGiven(unit, dwarf_filesrc(files, *caller, nullptr, nullptr));
    place.line = numberOf(scope, DW_AT_call_line).value_or(0);
    place.column = numberOf(scope, DW_AT_call_column).value_or(0);
  }
  return place;
}

const std::vector<Dwarf_Die> &Binary::globals() {
  if (!globals_) {
    globals_.emplace();
    for (const Dwarf_Die unit : units_) collectVariables(unit, *globals_);
  }
  return *globals_;
}

void Binary::readSymbols() {
  objects_.emplace();
  for (Elf_Scn *section = nullptr; (section = elf_nextscn(elf_, section));) {
    GElf_Shdr header;
    if (!gelf_getshdr(section, &header) || header.sh_type != SHT_SYMTAB) continue;
    Elf_Data *data = elf_getdata(section, nullptr);
    GElf_Sym symbol;
    for (int index = 0; gelf_getsym(data, index, &symbol); ++index) {
      const char *name = elf_strptr(elf_, header.sh_link, symbol.st_name);
      if (name && GELF_ST_TYPE(symbol.st_info) == STT_OBJECT && symbol.st_size != 0)
        objects_->push_back({HostRange::of(loaded_.loadBias + symbol.st_value, symbol.st_size), name});
    }
  }
  std::ranges::sort(*objects_, {}, [](const Symbol &each) { return std::pair(each.range.begin, each.range.end); });
}

const Binary::Symbol *Binary::objectAt(HostAddress address) {
  if (!objects_) readSymbols();
  const auto after = std::ranges::upper_bound(*objects_, address, {}, [](auto &each) { return each.range.begin; });
  return after != objects_->begin() && after[-1].range.contains(address) ? &after[-1] : nullptr;
}

} // namespace ferry::debuginfo
