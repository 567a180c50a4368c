#pragma once

#include <ferry/address.h>

#include <span>

namespace ferry::acc::gcc {

// The start of gfortran's array descriptor. Its dimensions follow.
struct Descriptor {
  struct Dimension {
    std::ptrdiff_t stride, lower, upper;
  };
  static constexpr std::size_t mostDimensions = 15;

  HostAddress data;
  std::ptrdiff_t offset;
  std::size_t elementBytes;
  std::int32_t version;
  std::uint8_t rank, type;
  std::int16_t attribute;
  std::ptrdiff_t span;

  static bool couldFill(HostRange variable) {
    if (variable.begin.bits() % alignof(Descriptor) != 0) return false;
    const std::size_t rest = variable.size() - sizeof(Descriptor);
    return rest != 0 && rest <= mostDimensions * sizeof(Dimension) && rest % sizeof(Dimension) == 0;
  }

  // Whether a variable has the size that its rank would give it.
  static bool fills(HostRange variable) {
    return couldFill(variable) && variable.size() == static_cast<const Descriptor *>(variable.begin.pointer())->bytes();
  }

  std::size_t bytes() const { return sizeof(Descriptor) + rank * sizeof(Dimension); }
  std::span<const Dimension> dimensions() const { return {reinterpret_cast<const Dimension *>(this + 1), rank}; }

  // The bytes of a contiguous array.
  HostRange elements() const {
    std::size_t bytes = elementBytes;
    for (const Dimension &each : dimensions()) bytes *= std::max<std::ptrdiff_t>(each.upper - each.lower + 1, 0);
    return HostRange::of(data, bytes);
  }

  // Whether a variable of this size, whatever its type may be, holds exactly what `allocate` leaves in a descriptor.
  bool isAllocated(std::size_t variableBytes) const {
    if (!data || version != 0 || type == 0 || elementBytes == 0) return false;
    if (variableBytes != bytes()) return false;
    std::size_t stride = 1, origin = 0;
    for (const Dimension &each : dimensions()) {
      if (static_cast<std::size_t>(each.stride) != stride) return false;
      origin -= each.lower * stride;
      stride *= static_cast<std::size_t>(each.upper) - each.lower + 1;
    }
    return origin == static_cast<std::size_t>(offset);
  }
};

} // namespace ferry::acc::gcc
