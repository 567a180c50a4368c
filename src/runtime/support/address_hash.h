#pragma once

#include <ferry/address.h>

namespace ferry {

// The slot of an address in a direct-mapped cache of 2^bits.
template <class Memory> constexpr std::size_t hashOf(Address<Memory> address, unsigned bits) {
  return address.bits() * 0x9E3779B97F4A7C15 >> (64 - bits);
}

} // namespace ferry
