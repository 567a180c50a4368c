#pragma once

#include "platform/offload_device.h"

namespace ferry::openmp {

// What an omp_interop_t points to.
struct Interop {
  using Callback = void (*)(Interop *, void *);

  Device &device;
  // Null unless it was made with `targetsync`.
  plugin::Queue *queue = nullptr;
  // Called once the work that is on the queue now has finished.
  std::vector<std::pair<Callback, void *>> callbacks;
  // The thread of a `dispatch` construct, which never releases the object.
  std::optional<std::int32_t> implicitOwner;
};

} // namespace ferry::openmp
