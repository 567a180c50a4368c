#pragma once

#include "support/environment.h"

#include <ferry/address.h>

#include <cstring>

namespace ferry::acc::gcc {

inline HostAddress readPointer(HostAddress pointer) {
  std::uintptr_t bits = 0;
  std::memcpy(&bits, pointer.pointer(), sizeof bits);
  return HostAddress(bits);
}

// GCC passes a pointer that has no data clause as it passes any other word, yet programs expect it to follow its
// data to the device. This gives the value of a word that may be such a pointer, and null for any other.
// Floating-point numbers lie above the range.
inline HostAddress readIfAddressLike(HostRange variable) {
  constexpr HostRange addresses{HostAddress(std::uintptr_t{1} << 22), HostAddress(std::uintptr_t{1} << 47)};
  if (variable.size() != sizeof(void *) || variable.begin.bits() % alignof(void *) != 0) return {};
  const HostAddress value = readPointer(variable.begin);
  if (!addresses.contains(value)) return {};
  static const bool follows = environment::flag("FERRY_ACC_FOLLOW_POINTERS").value_or(true);
  return follows ? value : HostAddress();
}

// Such a word is not followed. Only a program that is not position-independent has data there.
inline bool couldBeCount(HostAddress value) { return value.bits() < std::uintptr_t{1} << 40; }

} // namespace ferry::acc::gcc
