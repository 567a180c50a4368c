// omp_target_memcpy, memcpy_rect and memset, and their asynchronous forms.
#include "abi/openmp/routine.h"
#include "platform/fatal.h"
#include "platform/memory_routines.h"
#include "support/fail.h"

#include <llvm/ADT/SmallVector.h>

#include <climits>

using namespace ferry;
using namespace ferry::openmp;

namespace {

// A copy whose arguments have been checked: planes of equally spaced rows.
struct CheckedCopy {
  struct Dimension {
    size_t count, toPitch, fromPitch;
  };

  Location to, from;
  Rows rows;
  llvm::SmallVector<Dimension, 2> outer;

  // All but the last plane are complete when it returns.
  PendingWork start(const Construct &construct) const {
    size_t planes = 1;
    for (const Dimension &dimension : outer) planes *= dimension.count;
    for (size_t plane = 0; plane < planes; ++plane) {
      Location target = to, source = from;
      size_t rest = plane;
      for (const Dimension &dimension : outer) {
        target.address += rest % dimension.count * dimension.toPitch;
        source.address += rest % dimension.count * dimension.fromPitch;
        rest /= dimension.count;
      }
      PendingWork work = startCopy(construct, target, source, rows);
      if (plane + 1 == planes) return work;
      work.wait();
    }
    return {};
  }
};

Location locate(const Construct &construct, const void *memory, size_t offset, size_t bytes, int device) {
  const Location location{deviceForRoutine(device), HostAddress(memory).bits() + offset};
  if (!memory && bytes != 0) fail(Error::Kind::Program, "{} was given a null pointer", construct.name);
  if (((location.address | offset | bytes) >> 62) != 0)
    fail(Error::Kind::Program, "{} was given {} bytes at offset {} of {}, which run past the end of memory",
         construct.name, bytes, offset, memory);
  return location;
}

struct Side {
  const void *memory;
  const size_t *offsets, *extents;
  int device;
  // Of the dimension that comes next, going outwards.
  size_t pitch = 0, offset = 0;

  void pass(const Construct &construct, int dimension, size_t count) {
    if (count > extents[dimension] || offsets[dimension] > extents[dimension] - count)
      fail(Error::Kind::Program, "{} was given {} elements from index {} in dimension {}, which has only {}",
           construct.name, count, offsets[dimension], dimension, extents[dimension]);
    offset += offsets[dimension] * pitch;
    if (__builtin_mul_overflow(pitch, extents[dimension], &pitch))
      fail(Error::Kind::Program, "{} was given an array that is larger than memory", construct.name);
  }
};

CheckedCopy rectangle(const Construct &construct, size_t elementBytes, int dimensions, const size_t *volume, Side to,
                      Side from) {
  if (elementBytes == 0 || dimensions < 1 || !volume || !to.offsets || !to.extents || !from.offsets || !from.extents)
    fail(Error::Kind::Program, "{} needs an element size, a dimension, and all five arrays", construct.name);
  CheckedCopy block{{}, {}, {elementBytes}, {}};
  to.pitch = from.pitch = elementBytes;
  for (int dimension = dimensions - 1; dimension >= 0; --dimension) {
    const size_t count = volume[dimension];
    const bool rowsAreOpen = block.rows.count == 1 && block.outer.empty();
    if (rowsAreOpen && block.rows.bytes == to.pitch && block.rows.bytes == from.pitch)
      block.rows.bytes *= count;
    else if (rowsAreOpen)
      block.rows = {block.rows.bytes, count, to.pitch, from.pitch};
    else
      block.outer.push_back({count, to.pitch, from.pitch});
    to.pass(construct, dimension, count);
    from.pass(construct, dimension, count);
  }
  block.to = locate(construct, to.memory, to.offset, to.pitch - to.offset, to.device);
  block.from = locate(construct, from.memory, from.offset, from.pitch - from.offset, from.device);
  return block;
}

class DeferredWork final : public Deferred {
public:
  DeferredWork(const Construct &construct, PendingWork work) : construct_(construct), work_(std::move(work)) {}

  bool poll() noexcept override {
    try {
      return work_.done();
    } catch (...) {
      abortOnCurrentException(construct_);
    }
  }

private:
  Construct construct_;
  PendingWork work_;
};

// The routine has already returned success, so a failure from here on can only end the program.
template <class Start> class RoutineTask final : public TaskWork {
public:
  RoutineTask(const Construct &construct, Start start) : construct_(construct), start_(std::move(start)) {
    construct_.nowait = true;
  }

  void run() noexcept override {
    try {
      if (observe::listening())
        observe::emit(observe::ConstructRan{observe::Phase::Begin, construct_, nullptr, nullptr});
      PendingWork work = start_(construct_);
      if (observe::listening()) observe::emit(observe::ConstructRan{observe::Phase::End, construct_, nullptr, nullptr});
      if (work.done()) return;
      if (Deferred **slot = deferredSlotOfTask())
        *slot = new DeferredWork(construct_, std::move(work));
      else
        work.wait();
    } catch (...) {
      abortOnCurrentException(construct_);
    }
  }

private:
  Construct construct_;
  Start start_;
};

template <class Start> int later(const Construct &construct, int count, void *const *dependObjects, Start start) {
  if (count < 0 || (count > 0 && !dependObjects))
    fail(Error::Kind::Program, "{} was given {} depend objects{}", construct.name, count,
         dependObjects ? "" : " and no list");
  startTargetTask(std::make_unique<RoutineTask<Start>>(construct, std::move(start)),
                  {dependObjects, static_cast<size_t>(count)});
  return succeeded;
}

int copyLater(const Construct &construct, int count, void *const *dependObjects, CheckedCopy block) {
  return later(construct, count, dependObjects,
               [block = std::move(block)](const Construct &task) { return block.start(task); });
}

// The device that a copy's events and errors belong to.
int deviceOfCopy(int to, int from) {
  const bool toIsHost = !platform::readyDevice(to) && (to == initialDevice || to == platform::deviceCount());
  return toIsHost || from == invalidDevice ? from : to;
}

} // namespace

FERRY_EXPORT [[gnu::flatten]] int omp_target_memcpy(void *to, const void *from, size_t bytes, size_t toOffset,
                                                    size_t fromOffset, int toDevice, int fromDevice) noexcept {
  return runRoutine(FERRY_THIS_ROUTINE, deviceOfCopy(toDevice, fromDevice), failed, [&](const Construct &construct) {
    copyMemory(construct, locate(construct, to, toOffset, bytes, toDevice),
               locate(construct, from, fromOffset, bytes, fromDevice), {bytes});
    return succeeded;
  });
}

FERRY_EXPORT int omp_target_memcpy_async(void *to, const void *from, size_t bytes, size_t toOffset, size_t fromOffset,
                                         int toDevice, int fromDevice, int count, void *const *dependObjects) noexcept {
  return runRoutine(FERRY_THIS_ROUTINE, deviceOfCopy(toDevice, fromDevice), failed, [&](const Construct &construct) {
    return copyLater(construct, count, dependObjects,
                     {locate(construct, to, toOffset, bytes, toDevice),
                      locate(construct, from, fromOffset, bytes, fromDevice),
                      {bytes},
                      {}});
  });
}

// With two null pointers, both forms return how many dimensions they can take.
FERRY_EXPORT int omp_target_memcpy_rect(void *to, const void *from, size_t elementBytes, int dimensions,
                                        const size_t *volume, const size_t *toOffsets, const size_t *fromOffsets,
                                        const size_t *toExtents, const size_t *fromExtents, int toDevice,
                                        int fromDevice) noexcept {
  if (!to && !from) return INT_MAX;
  return runRoutine(FERRY_THIS_ROUTINE, deviceOfCopy(toDevice, fromDevice), failed, [&](const Construct &construct) {
    rectangle(construct, elementBytes, dimensions, volume, {to, toOffsets, toExtents, toDevice},
              {from, fromOffsets, fromExtents, fromDevice})
        .start(construct)
        .wait();
    return succeeded;
  });
}

FERRY_EXPORT int omp_target_memcpy_rect_async(void *to, const void *from, size_t elementBytes, int dimensions,
                                              const size_t *volume, const size_t *toOffsets, const size_t *fromOffsets,
                                              const size_t *toExtents, const size_t *fromExtents, int toDevice,
                                              int fromDevice, int count, void *const *dependObjects) noexcept {
  if (!to && !from) return INT_MAX;
  return runRoutine(FERRY_THIS_ROUTINE, deviceOfCopy(toDevice, fromDevice), failed, [&](const Construct &construct) {
    return copyLater(construct, count, dependObjects,
                     rectangle(construct, elementBytes, dimensions, volume, {to, toOffsets, toExtents, toDevice},
                               {from, fromOffsets, fromExtents, fromDevice}));
  });
}

FERRY_EXPORT void *omp_target_memset(void *memory, int value, size_t bytes, int device) noexcept {
  return runRoutine<void *>(FERRY_THIS_ROUTINE, device, nullptr, [&](const Construct &construct) {
    fillMemory(construct, locate(construct, memory, 0, bytes, device), bytes, static_cast<std::byte>(value));
    return memory;
  });
}

FERRY_EXPORT void *omp_target_memset_async(void *memory, int value, size_t bytes, int device, int count,
                                           void *const *dependObjects) noexcept {
  return runRoutine<void *>(FERRY_THIS_ROUTINE, device, nullptr, [&](const Construct &construct) {
    const Location target = locate(construct, memory, 0, bytes, device);
    later(construct, count, dependObjects,
          [=](const Construct &task) { return startFill(task, target, bytes, static_cast<std::byte>(value)); });
    return memory;
  });
}
