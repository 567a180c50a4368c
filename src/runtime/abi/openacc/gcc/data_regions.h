#pragma once

#include "abi/openacc/gcc/decoder.h"

namespace ferry::acc::gcc {

// The data regions that one thread is in. GCC ends a region without saying what it held.
class DataRegions {
public:
  // `accelerator` is null for a region that maps nothing.
  void begin(Construct construct, Accelerator *accelerator, const Clauses &clauses);
  void end(Construct &construct);

  std::span<const DevicePointer> devicePointers() const { return devicePointers_; }

private:
  struct Region {
    Accelerator *accelerator;
    // Where its own start in the lists below.
    std::size_t items, links, devicePointers;
  };

  std::vector<Region> regions_;
  std::vector<MapItem> items_;
  std::vector<PointerLink> links_;
  std::vector<DevicePointer> devicePointers_;
};

} // namespace ferry::acc::gcc
