#pragma once

#include "gpu/allocation.h"

#include <vector>

namespace ferry::gpu {

// Rows of host memory, copied to other rows of host memory.
struct HostCopy {
  HostAddress to, from;
  std::size_t bytes, rows = 1, toPitch = 0, fromPitch = 0;

  void run() const;
};

// A stream's pinned memory, in two banks: the host fills or empties one while the GPU works on the other.
// They grow until a construct fits, so a steady state neither allocates nor waits.
class Staging {
public:
  static constexpr std::size_t largestPiece = 4 << 20;
  // Copy engines want pitches in whole words.
  static constexpr std::size_t rowAlignment = 4;
  static constexpr std::size_t pitchFor(std::size_t rowBytes) { return (rowBytes + rowAlignment - 1) & -rowAlignment; }

  Staging(Gpu &gpu, Stream &stream) : gpu_(gpu), stream_(stream) {}

  bool wouldWaitFor(std::size_t bytes) const { return !hasRoom(bytes) && banks_[0].used > 0 && banks_[1].used > 0; }
  // The piece is for the work that is submitted before the next call.
  HostAddress take(std::size_t bytes);
  // Runs the copy, out of the last piece, once the stream has filled that.
  void deliverLater(const HostCopy &copy) { current().deliveries.push_back(copy); }

  bool owesDeliveries() const { return !banks_[0].deliveries.empty() || !banks_[1].deliveries.empty(); }
  bool owesDeliveryTo(HostRange range) const;

  // The stream has done all of its work.
  void finish();
  // The stream has failed.
  void abandon() noexcept;

private:
  struct Bank {
    Fence fence;
    Allocation memory;
    std::size_t used = 0;
    std::vector<HostCopy> deliveries;

    void deliver();
  };

  Bank &current() { return banks_[current_]; }
  const Bank &current() const { return banks_[current_]; }
  Bank &other() { return banks_[1 - current_]; }
  bool hasRoom(std::size_t bytes) const { return bytes <= current().memory.size() - current().used; }
  void makeRoom(std::size_t bytes);

  Gpu &gpu_;
  Stream &stream_;
  std::array<Bank, 2> banks_{Bank{Fence::First}, Bank{Fence::Second}};
  std::size_t current_ = 0;
};

} // namespace ferry::gpu
