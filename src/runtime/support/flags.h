#pragma once

#include <type_traits>

namespace ferry {

// A set of the bits that an enumeration names.
template <class Flag> class Flags {
public:
  using Bits = std::underlying_type_t<Flag>;

  constexpr Flags() = default;
  constexpr Flags(Flag flag) : bits_(static_cast<Bits>(flag)) {}
  constexpr explicit Flags(Bits bits) : bits_(bits) {}

  constexpr Bits bits() const { return bits_; }
  constexpr bool any(Flags other) const { return (bits_ & other.bits_) != 0; }
  constexpr bool all(Flags other) const { return (bits_ & other.bits_) == other.bits_; }
  constexpr Flags only(Flags other) const { return Flags(static_cast<Bits>(bits_ & other.bits_)); }
  constexpr Flags without(Flags other) const { return Flags(static_cast<Bits>(bits_ & ~other.bits_)); }
  constexpr Flags operator|(Flags other) const { return Flags(static_cast<Bits>(bits_ | other.bits_)); }
  constexpr Flags &operator|=(Flags other) { return *this = *this | other; }
  constexpr bool operator==(const Flags &) const = default;

private:
  Bits bits_ = 0;
};

} // namespace ferry
