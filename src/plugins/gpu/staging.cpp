#include "gpu/staging.h"

#include "support/copy_bytes.h"

#include <bit>
#include <cassert>
namespace ferry::gpu {
namespace {

constexpr size_t smallestBank = 256 << 10, pieceAlignment = 64;

} // namespace

void HostCopy::run() const {
  for (size_t row = 0; row < rows; ++row)
    copyBytes((to + row * toPitch).pointer(), (from + row * fromPitch).pointer(), bytes);
}

void Staging::Bank::deliver() {
  for (const HostCopy &delivery : deliveries) delivery.run();
  deliveries.clear();
  used = 0;
}

HostAddress Staging::take(size_t bytes) {
  assert(bytes <= largestPiece);
  if (!hasRoom(bytes)) makeRoom(bytes);
  const HostAddress piece = current().memory.hostAddress() + current().used;
  current().used += (bytes + pieceAlignment - 1) & -pieceAlignment;
  return piece;
}

void Staging::makeRoom(size_t bytes) {
  const size_t wanted = std::clamp(std::bit_ceil(current().used + bytes), smallestBank, largestPiece);
  if (current().used > 0) {
    stream_.mark(current().fence);
    if (other().used > 0) stream_.await(other().fence);
    other().deliver();
    current_ = 1 - current_;
  }
  if (current().memory.size() < wanted)
    current().memory = Allocation(gpu_, wanted, MemoryKind::PinnedHost, "a staging buffer");
}

bool Staging::owesDeliveryTo(HostRange range) const {
  const auto touches = [&](const HostCopy &copy) {
    return range.overlaps(HostRange::of(copy.to, (copy.rows - 1) * copy.toPitch + copy.bytes));
  };
  return std::ranges::any_of(banks_, [&](const Bank &bank) { return std::ranges::any_of(bank.deliveries, touches); });
}

void Staging::finish() {
  other().deliver();
  current().deliver();
}

void Staging::abandon() noexcept {
  for (Bank &bank : banks_) bank.deliveries.clear();
  finish();
}

} // namespace ferry::gpu
