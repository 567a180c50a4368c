// The records that Clang and Flang lay out for the runtime.
#pragma once

#include "support/flags.h"
#include "support/source.h"

#include <array>

#define FERRY_EXPORT extern "C" [[gnu::visibility("default")]]

namespace ferry::openmp {

struct Ident {
  std::array<std::int32_t, 4> reserved;
  const char *source;
};

inline Site siteOf(const Ident *ident, const void *returnAddress) {
  return ident ? Site::ofText(ident->source) : Site::ofReturnAddress(returnAddress);
}

enum class MapType : std::uint64_t {
  To = 0x1,
  From = 0x2,
  Always = 0x4,
  Delete = 0x8,
  PointerAndObject = 0x10,
  Parameter = 0x20,
  ReturnParameter = 0x40,
  Private = 0x80,
  Literal = 0x100,
  Implicit = 0x200,
  Close = 0x400,
  Present = 0x1000,
  Hold = 0x2000,
  Attach = 0x4000,
  NullIfAbsent = 0x8000,
  NonContiguous = std::uint64_t{1} << 44,
  // The position of the parent, counted from one.
  MemberOf = std::uint64_t{0xffff} << 48,
};
using MapTypes = Flags<MapType>;
constexpr MapTypes operator|(MapType left, MapType right) { return MapTypes(left) | right; }

using Mapper = void (*)(void *handle, void *base, void *begin, std::int64_t bytes, std::uint64_t type,
                        const char *name);

// The parallel arrays of a construct. The last two may be null.
struct Arguments {
  std::uint32_t count;
  void **bases, **begins;
  const std::int64_t *sizes;
  const std::uint64_t *types;
  const char *const *names;
  const Mapper *mappers;
};

struct KernelArguments {
  enum class Flag : std::uint64_t { Nowait = 1, CudaLanguage = 2 };
  static constexpr std::uint32_t newestVersion = 5;

  std::uint32_t version, count;
  void **bases, **begins;
  const std::int64_t *sizes;
  const std::uint64_t *types;
  const char *const *names;
  const Mapper *mappers;
  std::uint64_t tripCount;
  // From version 2.
  Flags<Flag> flags;
  std::array<std::int32_t, 3> teams, threads;
  std::uint32_t dynamicSharedBytes;

  Arguments arguments() const { return {count, bases, begins, sizes, types, names, mappers}; }
};

// One dimension of a strided update.
struct StrideTriple {
  std::uint64_t offset, count, stride;
};

struct DeviceImage {
  const std::byte *begin, *end, *entriesBegin, *entriesEnd;
};

struct BinaryDescriptor {
  std::int32_t imageCount;
  const DeviceImage *images;
  const std::byte *entriesBegin, *entriesEnd;
};

inline constexpr std::int64_t defaultDevice = -1;
// omp_initial_device and omp_invalid_device.
inline constexpr int initialDevice = -1, invalidDevice = -2;

} // namespace ferry::openmp
