// Addresses and ranges that know which memory they belong to.
#pragma once

#include <algorithm>
#include <compare>
#include <cstddef>
#include <cstdint>

namespace ferry {

template <class Memory> class Address {
public:
  constexpr Address() = default;
  constexpr explicit Address(std::uintptr_t bits) : bits_(bits) {}
  explicit Address(const void *pointer) : bits_(reinterpret_cast<std::uintptr_t>(pointer)) {}

  constexpr std::uintptr_t bits() const { return bits_; }
  void *pointer() const { return reinterpret_cast<void *>(bits_); }
  constexpr explicit operator bool() const { return bits_ != 0; }

  // Both wrap around: the base of a section may lie before or after its storage.
  constexpr Address operator+(std::size_t bytes) const { return Address(bits_ + bytes); }
  constexpr std::size_t operator-(Address other) const { return bits_ - other.bits_; }

  constexpr bool operator==(const Address &) const = default;
  constexpr auto operator<=>(const Address &) const = default;

private:
  std::uintptr_t bits_ = 0;
};

// The bytes from `begin` up to, and not including, `end`.
template <class Memory> struct Range {
  Address<Memory> begin, end;

  static constexpr Range of(Address<Memory> begin, std::size_t bytes) { return {begin, begin + bytes}; }

  constexpr std::size_t size() const { return end - begin; }
  constexpr bool empty() const { return begin == end; }
  constexpr bool contains(Address<Memory> address) const { return address - begin < size(); }
  constexpr bool contains(Range other) const { return begin <= other.begin && other.end <= end; }
  constexpr bool overlaps(Range other) const { return begin < other.end && other.begin < end; }
  constexpr Range hull(Range other) const { return {std::min(begin, other.begin), std::max(end, other.end)}; }
  // Only for ranges that overlap.
  constexpr Range intersection(Range other) const { return {std::max(begin, other.begin), std::min(end, other.end)}; }

  constexpr bool operator==(const Range &) const = default;
};

struct HostMemory;
struct DeviceMemory;
using HostAddress = Address<HostMemory>;
using DeviceAddress = Address<DeviceMemory>;
using HostRange = Range<HostMemory>;
using DeviceRange = Range<DeviceMemory>;

// A device's number as programs see it.
enum class DeviceId : int { Host = -1 };

constexpr int number(DeviceId id) { return static_cast<int>(id); }

} // namespace ferry
