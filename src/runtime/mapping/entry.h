#pragma once

#include "support/source.h"

namespace ferry {

struct Block;

// A range of host memory that has a copy on a device.
struct Entry {
  // Who frees the storage. Only the table's own goes away with the last reference.
  enum class Owner : std::uint32_t { Table, Program, Image };

  HostRange host;
  // The base of the item that made it: a pointer with this value leads here, even from outside the range.
  HostAddress base;
  DeviceAddress device;
  Block *block = nullptr;
  // The item and the construct that made it.
  Name name;
  Site site;

  // A count that reaches `saturated` stays there.
  static constexpr std::uint32_t saturated = ~std::uint32_t{0};
  std::uint32_t dynamicCount = 0, holdCount = 0;
  // Its place among the claims of the last transaction that met it.
  std::uint32_t claim = 0;
  // The regions that run with it now. Their references are their own: no other construct can drop them.
  std::uint32_t regionCount : 27 = 0;
  Owner owner : 2 = Owner::Table;
  // A construct is filling it, emptying it or attaching a pointer in it. Others wait.
  bool unsettled : 1 = false;
  bool hasAttachments : 1 = false;
  // It stands for several members of a struct, which may leave one by one.
  bool holdsMembers : 1 = false;

  bool permanent() const { return owner != Owner::Table; }
  bool referenced() const { return (dynamicCount | holdCount | regionCount) != 0 || permanent(); }
  DeviceAddress deviceAddressOf(HostAddress address) const { return device + (address - host.begin); }
  DeviceRange storage() const { return DeviceRange::of(device, host.size()); }
};

static_assert(sizeof(Entry) <= 72, "with its index slot and its block, an entry must fit in 128 bytes");

} // namespace ferry
