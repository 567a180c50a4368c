// Copies that the program asks for by address. Each returns when it is done. A null device is the host.
#pragma once

#include "platform/offload_device.h"

namespace ferry {

struct Location {
  OffloadDevice *device;
  std::uintptr_t address;
};

struct Rows {
  std::size_t bytes, count = 1, toPitch = 0, fromPitch = 0;
};

void copyMemory(const Construct &construct, Location to, Location from, Rows rows);
void fillMemory(const Construct &construct, Location to, std::size_t bytes, std::byte value);

} // namespace ferry
