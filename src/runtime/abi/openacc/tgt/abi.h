// The constants and layouts of LLVM's OpenACC interface: offload/libacctarget/Interface.h and include/openacc.h at
// llvm-project's commit fb9ba84bfc19c400439b47b342cfc5a031f84073, and Flang's ISO_Fortran_binding.h.
#pragma once

#include "abi/openacc/common/selection.h"

namespace ferry::acc::tgt {

enum class Type : std::int64_t {
  To = 0x1,
  From = 0x2,
  Finalize = 0x8,
  PointerAndObject = 0x10, // the base is the address of the pointer or descriptor to attach
  Private = 0x80,
  Literal = 0x100,
  DevicePointer = 0x400,
  NoCreate = 0x2000,
  GangPrivate = 0x4000,
  WorkerPrivate = 0x8000,
  VectorPrivate = 0x10000,
  Zero = 0x20000,
  DeviceResident = 0x40000,
  IfPresent = 0x80000,
  Present = 0x100000,
};
using TypeFlags = Flags<Type>;
constexpr TypeFlags operator|(Type left, Type right) { return TypeFlags(left) | right; }

// CFI_cdesc_t. Its dimensions follow, and then maybe an addendum.
struct FortranDescriptor {
  struct Dimension {
    std::int64_t lower, extent, strideBytes;
  };

  HostAddress data;
  std::size_t elementBytes;
  std::int32_t version;
  std::uint8_t rank, type, attribute, extra;

  std::span<const Dimension> dimensions() const { return {reinterpret_cast<const Dimension *>(this + 1), rank}; }
  bool isPointer() const { return attribute == 1; }
  std::size_t bytes() const {
    constexpr std::size_t addendumBytes = 16; // a derived type and one length parameter
    return sizeof(*this) + rank * sizeof(Dimension) + ((extra & 1) != 0 ? addendumBytes : 0);
  }
};

// The bounds of a clause, from the innermost dimension on. They count from zero and include the upper one.
struct Bounds {
  std::uint8_t rank;
  std::int64_t elementBytes;
  const std::int64_t *lower, *upper, *extents, *strideBytes, *startIndices;
};

// MLIR's ranked memref. Its sizes follow, and then its strides.
struct MemRef {
  HostAddress allocated, aligned;
  std::uint64_t offset;

  const std::uint64_t *sizes() const { return reinterpret_cast<const std::uint64_t *>(this + 1); }
};

struct MemRefPart {
  std::uint8_t rank;
  std::uint64_t elementBytes;
  const MemRef *memRef;
};

// What follows the version depends on its bits.
struct DataDescriptor {
  enum class Has : std::int32_t { Fortran = 1, MemRef = 2, Bounds = 0x1000 };
  Flags<Has> version;

  template <class Part> const Part *at(std::size_t offset) const {
    return reinterpret_cast<const Part *>(reinterpret_cast<const std::byte *>(this) + offset);
  }
  const FortranDescriptor *fortran() const { return version.any(Has::Fortran) ? *at<FortranDescriptor *>(8) : nullptr; }
  const Bounds *bounds() const {
    return version.any(Has::Bounds) ? at<Bounds>(version.any(Has::Fortran) ? 16 : 8) : nullptr;
  }
  std::optional<MemRefPart> memRef() const {
    if (!version.any(Has::MemRef)) return std::nullopt;
    return MemRefPart{*at<std::uint8_t>(4), *at<std::uint64_t>(8), *at<MemRef *>(16)};
  }
};

// The parallel arrays of a directive. Those of bases, names, mappers and descriptors may be null.
struct Arguments {
  std::uint32_t count;
  void **bases, **pointers;
  const std::int64_t *sizes, *types;
  const char *const *names;
  void **mappers;
  const DataDescriptor *const *descriptors;
};

// AccKernelArgsTy.
struct KernelArguments {
  std::uint32_t version, count;
  void **bases, **pointers;
  const std::int64_t *sizes, *types;
  const char *const *names;
  void **mappers;
  const DataDescriptor *const *descriptors;
  std::uint64_t tripCount;
  std::array<std::int64_t, 3> gangs;
  std::int64_t workers, vectorLength, sharedBytes;
};

// ident_t.
struct Location {
  std::array<std::int32_t, 4> reserved;
  const char *text;
};

inline Async asyncOf(std::int64_t argument) { return Async::of(argument, {.sync = -1, .noValue = -4}); }

// A directive without a `device_type` clause passes "none" or "default".
inline DeviceType typeOf(std::int64_t code) {
  switch (code) {
  case 0: return DeviceType::None;
  case 1: return DeviceType::Default;
  case 2: return DeviceType::Host;
  case 3: return DeviceType::NotHost;
  case 4: return DeviceType::Nvidia;
  case 5: return DeviceType::Amd;
  case 10: return DeviceType::Current;
  default: return DeviceType::Unsupported;
  }
}

} // namespace ferry::acc::tgt
