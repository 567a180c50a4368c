#include "amdgpu/code_object.h"

#include "support/elf.h"

#include <llvm/BinaryFormat/MsgPackDocument.h>

namespace ferry::amdgpu {
namespace {

using llvm::msgpack::DocNode;
using llvm::msgpack::Type;

[[noreturn]] void failDamaged(std::string_view what) {
  fail(Error::Kind::Program, "a device image is damaged: its metadata has no valid '{}'", what);
}

DocNode *findField(DocNode &map, const char *key, Type type) {
  if (!map.isMap()) return nullptr;
  const auto found = map.getMap().find(key);
  return found != map.getMap().end() && found->second.getKind() == type ? &found->second : nullptr;
}

DocNode &field(DocNode &map, const char *key, Type type) {
  DocNode *node = findField(map, key, type);
  if (!node) failDamaged(key);
  return *node;
}

std::uint32_t number(DocNode &map, const char *key) {
  const std::uint64_t value = field(map, key, Type::UInt).getUInt();
  if (value > INT32_MAX) failDamaged(key);
  return value;
}

// In the order of Hidden.
constexpr std::array<std::string_view, hiddenCount> hiddenNames{
    "hidden_block_count_x", "hidden_block_count_y",    "hidden_block_count_z",
    "hidden_group_size_x",  "hidden_group_size_y",     "hidden_group_size_z",
    "hidden_grid_dims",     "hidden_dynamic_lds_size", "hidden_queue_ptr"};

KernelMetadata readKernel(DocNode &node) {
  DocNode *dynamicStack = findField(node, ".uses_dynamic_stack", Type::Boolean);
  KernelMetadata kernel{.descriptorSymbol = field(node, ".symbol", Type::String).getString().str(),
                        .argumentBytes = number(node, ".kernarg_segment_size"),
                        .sharedBytes = number(node, ".group_segment_fixed_size"),
                        .privateBytes = number(node, ".private_segment_fixed_size"),
                        .maxThreads = number(node, ".max_flat_workgroup_size"),
                        .dynamicStack = dynamicStack && dynamicStack->getBool()};
  DocNode *arguments = findField(node, ".args", Type::Array);
  if (!arguments) return kernel;
  for (DocNode &argument : arguments->getArray()) {
    const std::uint32_t offset = number(argument, ".offset"), bytes = number(argument, ".size");
    if (offset + bytes > kernel.argumentBytes) failDamaged(".offset");
    const KernelMetadata::Slot slot{offset, std::min<std::uint32_t>(bytes, sizeof(std::uint64_t))};
    const std::string_view kind = field(argument, ".value_kind", Type::String).getString();
    if (!kind.starts_with("hidden_"))
      kernel.arguments.push_back(slot);
    else if (const auto *name = std::ranges::find(hiddenNames, kind); name != hiddenNames.end())
      kernel.hidden[name - hiddenNames.begin()] = slot;
  }
  return kernel;
}

std::vector<llvm::StringRef> metadataNotes(const ElfFile &file) {
  std::vector<llvm::StringRef> notes;
  for (const auto &section : unwrap(file.sections())) {
    if (section.sh_type != llvm::ELF::SHT_NOTE) continue;
    llvm::Error error = llvm::Error::success();
    for (const auto &note : file.notes(section, error))
      if (note.getName() == "AMDGPU" && note.getType() == llvm::ELF::NT_AMDGPU_METADATA)
        notes.push_back(note.getDescAsStringRef(section.sh_addralign));
    if (llvm::errorToBool(std::move(error))) failDamaged("note");
  }
  return notes;
}

} // namespace

CodeObject::CodeObject(plugin::Image image) {
  const ElfFile file = openElf(image);
  if (file.getHeader().e_machine != llvm::ELF::EM_AMDGPU) return;
  if (file.getHeader().e_ident[llvm::ELF::EI_ABIVERSION] < llvm::ELF::ELFABIVERSION_AMDGPU_HSA_V4)
    fail(Error::Kind::Unavailable, "an AMDGPU image is older than version 4\nbuild with -mcode-object-version=5");
  // A link of several partitions leaves a note for each.
  for (const llvm::StringRef note : metadataNotes(file)) {
    llvm::msgpack::Document document;
    if (!document.readFromBlob(note, false)) failDamaged("note");
    target = withoutTriple(field(document.getRoot(), "amdhsa.target", Type::String).getString());
    for (DocNode &kernel : field(document.getRoot(), "amdhsa.kernels", Type::Array).getArray())
      kernels.emplace(field(kernel, ".name", Type::String).getString(), readKernel(kernel));
  }
  if (target.empty()) failDamaged("amdhsa.target");
}

std::string withoutTriple(std::string_view name) {
  const size_t start = name.find("--");
  return std::string(start == std::string_view::npos ? name : name.substr(start + 2));
}

int rankTarget(std::string_view imageTarget, std::span<const std::string> gpuTargets) {
  llvm::SmallVector<llvm::StringRef, 3> wanted, offered;
  llvm::StringRef(imageTarget).split(wanted, ':');
  const auto isOffered = [&](llvm::StringRef part) { return std::ranges::contains(offered, part); };
  for (size_t index = 0; index < gpuTargets.size(); ++index) {
    offered.clear();
    llvm::StringRef(gpuTargets[index]).split(offered, ':');
    constexpr size_t moreThanAnyFeatures = 8;
    if (llvm::all_of(wanted, isOffered))
      return static_cast<int>((gpuTargets.size() - index) * moreThanAnyFeatures + wanted.size());
  }
  return 0;
}

} // namespace ferry::amdgpu
