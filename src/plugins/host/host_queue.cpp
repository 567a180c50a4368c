#include "host/host_queue.h"

#include "host/function_kernel.h"
#include "support/copy_bytes.h"
#include "support/huge_pages.h"

#include <cstring>

namespace ferry::host {
namespace {

struct Rows {
  std::byte *first;
  std::size_t pitch;
};

// With a constant `Bytes`, a row is one load and one store, and the processor overlaps the cache misses of many.
template <class Bytes> void copyRows(Rows to, Rows from, std::size_t rows, Bytes bytes) {
  for (std::size_t row = 0; row < rows; ++row)
    copyBytes(to.first + row * to.pitch, from.first + row * from.pitch, bytes);
}

template <std::size_t Count> constexpr std::integral_constant<std::size_t, Count> constant;

void copyAtOnce(const plugin::Copy &copy, bool toDevice) {
  void *host = copy.host.pointer(), *device = copy.device.pointer();
  copyBytes(toDevice ? device : host, toDevice ? host : device, copy.bytes);
}

// For a block about the size of a core's cache, the C library picks by the two addresses among methods that differ
// by a third. Pieces always get the faster one, and going back from the end starts with what is still in the cache.
constexpr std::size_t piece = 64 << 10;

[[gnu::noinline]] void copyLarge(const plugin::Copy &copy, bool toDevice) {
  // Faults are most of the cost of a first copy. Where a kernel touches only a few bytes, huge pages would be waste.
  if (toDevice) preferHugePages(HostRange::of(HostAddress(copy.device.bits()), copy.bytes));
  if (copy.bytes > coreCacheBytes()) return copyAtOnce(copy, toDevice);
  const std::size_t pieces = (copy.bytes + piece - 1) / piece;
  for (std::size_t turn = 0; turn < pieces; ++turn) {
    const std::size_t offset = piece * (toDevice ? turn : pieces - 1 - turn);
    copyAtOnce({copy.host + offset, copy.device + offset, std::min(piece, copy.bytes - offset)}, toDevice);
  }
}

class HostQueue final : public plugin::Queue {
public:
  void copy(const plugin::CopyBatch &batch) override {
    const bool toDevice = batch.direction == plugin::Direction::ToDevice;
    for (const plugin::Copy &copy : batch.copies)
      copy.bytes > 4 * piece ? copyLarge(copy, toDevice) : copyAtOnce(copy, toDevice);
  }

  void copy2D(plugin::Direction direction, const plugin::Copy2D &copy) override {
    Rows to{static_cast<std::byte *>(copy.firstRow.device.pointer()), copy.devicePitch};
    Rows from{static_cast<std::byte *>(copy.firstRow.host.pointer()), copy.hostPitch};
    if (direction == plugin::Direction::ToHost) std::swap(to, from);
    switch (copy.firstRow.bytes) {
    case 1: return copyRows(to, from, copy.rows, constant<1>);
    case 2: return copyRows(to, from, copy.rows, constant<2>);
    case 4: return copyRows(to, from, copy.rows, constant<4>);
    case 8: return copyRows(to, from, copy.rows, constant<8>);
    case 16: return copyRows(to, from, copy.rows, constant<16>);
    default: return copyRows(to, from, copy.rows, copy.firstRow.bytes);
    }
  }

  bool copyFromDevice(DeviceAddress to, plugin::Device & /*source*/, DeviceAddress from, std::size_t bytes) override {
    copyBytes(to.pointer(), from.pointer(), bytes);
    return true;
  }

  void fill(DeviceRange range, std::byte value) override {
    std::memset(range.begin.pointer(), std::to_integer<int>(value), range.size());
  }

  void launch(const plugin::Launch &launch) override { static_cast<const HostKernel *>(launch.kernel)->run(launch); }

  void wait() override {}
  bool drained() override { return true; }
  void *nativeHandle() override { return this; }
};

} // namespace

std::unique_ptr<plugin::Queue> createQueue() { return std::make_unique<HostQueue>(); }

} // namespace ferry::host
