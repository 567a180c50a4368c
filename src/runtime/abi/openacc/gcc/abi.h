// The constants and layouts of GCC's OpenACC interface: include/gomp-constants.h, openacc.h and libgfortran.h.
#pragma once

#include "abi/openacc/common/selection.h"

namespace ferry::acc::gcc {

// The low byte of an element of `kinds`.
enum class Kind : std::uint8_t {
  Alloc = 0,
  To = 1,
  From = 2,
  ToFrom = 3,
  Pointer = 4, // the size is a bias: how far the mapped data lies from where the pointer points
  Descriptor = 5,
  Present = 6,
  Delete = 7,
  DevicePointer = 8,
  DeviceResident = 9,
  Link = 10,
  NoCreate = 11,
  FirstPrivate = 12,
  FirstPrivateValue = 13,
  UseDevice = 14,
  ZeroLength = 15,
  UseDeviceIfPresent = 16,
  AlwaysTo = 17,
  AlwaysFrom = 18,
  AlwaysToFrom = 19,
  Release = 23,
  Struct = 28, // the size is the number of its members, which follow
  AlwaysPointer = 29,
  PointerToZeroLength = 30,
  DeleteZeroLength = 31,
  Attach = 80, // the size is a bias
  Detach = 81,
  AttachZeroLength = 82,
  UnorderedStruct = 92,
  ForceAlloc = 128,
  ForceTo = 129,
  ForceFrom = 130,   // also `copyout` with `finalize`
  ForceToFrom = 131, // a scalar that a `kernels` region uses without a clause
  ForceDetach = 209,
};

// The three parallel arrays of a directive.
struct Clauses {
  std::size_t count;
  void **addresses;
  const std::size_t *sizes;
  const std::uint16_t *kinds;

  HostAddress address(std::size_t index) const { return HostAddress(addresses[index]); }
  Kind kind(std::size_t index) const { return static_cast<Kind>(kinds[index] & 0xff); }
  // Fortran's sections may have a negative extent.
  HostRange range(std::size_t index) const {
    return HostRange::of(address(index), std::max<std::ptrdiff_t>(static_cast<std::ptrdiff_t>(sizes[index]), 0));
  }
};

// The flags of a directive are stored inverted. The lowest two are a false `if` and a true `self` clause.
inline bool staysOnHost(int flags) { return (~flags & 3) != 0; }

inline constexpr Async::Spelling asyncSpelling{.sync = -2, .noValue = -1};
inline constexpr int sync = asyncSpelling.sync;
inline Async asyncOf(int argument) { return Async::of(argument, asyncSpelling); }

enum class DeviceCode : int { Current = -1, None = 0, Default = 1, Host = 2, NotHost = 4, Nvidia = 5, Radeon = 8 };

inline DeviceType typeOf(int code) {
  switch (DeviceCode{code}) {
  case DeviceCode::Current: return DeviceType::Current;
  case DeviceCode::None: return DeviceType::None;
  case DeviceCode::Default: return DeviceType::Default;
  case DeviceCode::Host: return DeviceType::Host;
  case DeviceCode::NotHost: return DeviceType::NotHost;
  case DeviceCode::Nvidia: return DeviceType::Nvidia;
  case DeviceCode::Radeon: return DeviceType::Amd;
  }
  return DeviceType::Unsupported;
}

// The header has no name for a CPU device but "not the host".
inline DeviceCode codeOf(DeviceType type) {
  switch (type) {
  case DeviceType::Host: return DeviceCode::Host;
  case DeviceType::Nvidia: return DeviceCode::Nvidia;
  case DeviceType::Amd: return DeviceCode::Radeon;
  default: return DeviceCode::NotHost;
  }
}

} // namespace ferry::acc::gcc
