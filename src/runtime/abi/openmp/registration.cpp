// The calls with which a binary announces its images, kernels and variables.
#include "abi/openmp/decoder.h"
#include "abi/openmp/host_runtime.h"
#include "observe/ompt/ompt.h"
#include "platform/fatal.h"
#include "platform/platform.h"
#include "support/environment.h"
#include "support/fail.h"

#include <algorithm>

namespace ferry::openmp {
namespace {

enum class EntryFlag : std::uint32_t { Link = 0x1, Indirect = 0x8, Requires = 0x10, VirtualTable = 0x20 };
constexpr std::uint64_t requiresSharedMemory = 0x8;

struct EntryOfClang19 {
  const void *address;
  const char *name;
  std::uint64_t bytes;
  Flags<EntryFlag> flags;
  std::uint32_t data;
};

struct EntryOfClang20 {
  static constexpr std::uint16_t openMpKind = 1;

  std::uint64_t zero;
  std::uint16_t version, kind;
  Flags<EntryFlag> flags;
  const void *address;
  const char *name;
  std::uint64_t bytes, data;
  const void *auxiliary;
};

template <class Record> std::span<const Record> recordsOf(const BinaryDescriptor &binary) {
  return {reinterpret_cast<const Record *>(binary.entriesBegin),
          static_cast<size_t>(binary.entriesEnd - binary.entriesBegin) / sizeof(Record)};
}

template <class Record> bool isMadeOf(const BinaryDescriptor &binary) {
  return (binary.entriesEnd - binary.entriesBegin) % sizeof(Record) == 0;
}

void addEntry(Library &library, const auto &entry) {
  const HostAddress address(entry.address);
  if (entry.flags.any(EntryFlag::Requires)) {
    library.requiresSharedMemory |= (entry.data & requiresSharedMemory) != 0;
  } else if (!address || entry.flags.any(EntryFlag::VirtualTable)) {
    return;
  } else if (entry.flags.any(EntryFlag::Indirect)) {
    library.indirectFunctions.push_back({address, entry.name});
  } else if (entry.bytes == 0) {
    library.kernels.push_back({address, entry.name});
  } else {
    // Under unified_shared_memory every variable is reached through such a pointer, without the flag.
    const bool isLink = entry.flags.any(EntryFlag::Link) || std::string_view(entry.name).ends_with("_decl_tgt_ref_ptr");
    library.variables.push_back({HostRange::of(address, entry.bytes), entry.name, isLink});
  }
}

std::shared_ptr<Library> readLibrary(const BinaryDescriptor &binary) {
  auto library = std::make_shared<Library>();
  if (binary.imageCount < 0 || binary.entriesEnd < binary.entriesBegin)
    fail(Error::Kind::Program, "a binary's table of device images is damaged");
  for (const DeviceImage &image : std::span(binary.images, binary.imageCount))
    library->images.emplace_back(image.begin, std::max(image.begin, image.end));

  // Nothing says which compiler made the table, but only the newer records start with a zero and a version.
  const auto newer = recordsOf<EntryOfClang20>(binary);
  if (isMadeOf<EntryOfClang20>(binary) &&
      std::ranges::all_of(newer, [](const EntryOfClang20 &entry) { return entry.zero == 0 && entry.version == 1; })) {
    for (const EntryOfClang20 &entry : newer)
      if (entry.kind == EntryOfClang20::openMpKind) addEntry(*library, entry);
  } else if (isMadeOf<EntryOfClang19>(binary)) {
    for (const EntryOfClang19 &entry : recordsOf<EntryOfClang19>(binary)) addEntry(*library, entry);
  } else {
    fail(Error::Kind::Program, "a binary's table of kernels has a layout that Ferry does not know\n"
                               "build it with Clang 19 to 23");
  }
  return library;
}

} // namespace
} // namespace ferry::openmp

using namespace ferry;

FERRY_EXPORT void __tgt_register_lib(const openmp::BinaryDescriptor *binary) noexcept try {
  openmp::bindHostRuntime();
  [[maybe_unused]] static const bool settingRead = openmp::alwaysAttaches =
      environment::flag("LIBOMPTARGET_TREAT_ATTACH_AUTO_AS_ALWAYS").value_or(false);
  platform::registerLibrary(binary, openmp::readLibrary(*binary));
  observe::ompt::libraryRegistered(platform::deviceCount);
} catch (...) {
  abortOnCurrentException({});
}

FERRY_EXPORT void __tgt_unregister_lib(const openmp::BinaryDescriptor *binary) noexcept try {
  platform::unregisterLibrary(binary);
  if (platform::exiting()) openmp::expectHostRuntimeToEnd();
  observe::ompt::libraryUnregistered();
} catch (...) {
  reportCurrentException({});
}

// Before Clang 19, this call did what a `requires` entry does now.
FERRY_EXPORT void __tgt_register_requires(std::int64_t flags) noexcept try {
  if ((flags & openmp::requiresSharedMemory) == 0) return;
  auto library = std::make_shared<Library>();
  library->requiresSharedMemory = true;
  platform::registerLibrary(nullptr, std::move(library));
} catch (...) {
  abortOnCurrentException({});
}

FERRY_EXPORT void __tgt_rtl_init() noexcept try { platform::start(); } catch (...) {
  abortOnCurrentException({});
}

// The runtime lasts as long as the process.
FERRY_EXPORT void __tgt_rtl_deinit() noexcept {}

FERRY_EXPORT void __tgt_init_all_rtls() noexcept try {
  for (int id = 0; id < platform::deviceCount(); ++id) platform::device(DeviceId(id));
} catch (...) {
  abortOnCurrentException({});
}
