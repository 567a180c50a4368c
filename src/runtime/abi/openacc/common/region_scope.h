#pragma once

#include <utility>

namespace ferry::acc {

// Marks the time in which this thread may be running a compute region of a CPU device.
// Directives that such code meets do nothing, as on a GPU.
class RegionScope {
public:
  RegionScope() : outer_(std::exchange(inside, true)) {}
  RegionScope(const RegionScope &) = delete;
  ~RegionScope() { inside = outer_; }

  static bool active() { return inside; }

private:
  static inline constinit thread_local bool inside = false;

  bool outer_;
};

} // namespace ferry::acc
