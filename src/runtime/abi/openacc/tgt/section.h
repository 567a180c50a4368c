#pragma once

#include "abi/openacc/tgt/abi.h"

#include <llvm/ADT/SmallVector.h>

namespace ferry::acc::tgt {

// The elements that a descriptor names, in the order of their addresses.
class Section {
public:
  Section(HostAddress base, std::size_t bytes) : first_(HostRange::of(base, bytes)) {}
  explicit Section(const FortranDescriptor &array);
  Section(HostAddress base, std::size_t elementBytes, const Bounds &bounds);
  explicit Section(const MemRefPart &part);

  // False for an assumed-size array, which stands for whatever is present at its start.
  bool isSized() const { return sized_; }
  HostRange hull() const;
  // Adds the elements to `items` if they are contiguous, and otherwise to `strided`.
  void addTo(MapList &list, Name name, MapFlags flags) const { list.addStrided(first_, dimensions_, name, flags); }

private:
  void addDimension(std::int64_t first, std::int64_t count, std::int64_t strideBytes);

  HostRange first_;
  llvm::SmallVector<MapList::Dimension, 15> dimensions_; // the widest spacing first
  bool sized_ = true;
};

} // namespace ferry::acc::tgt
