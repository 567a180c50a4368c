#pragma once

#include <ferry/plugin.h>

#include <array>
#include <bit>
#include <cassert>
#include <map>
#include <memory>
#include <vector>

namespace ferry {

struct Slab;

// A piece of device memory. Its bookkeeping is on the host, which may not be able to touch the memory itself.
struct Block {
  DeviceAddress address;
  union {
    std::size_t users; // while it is handed out
    Block *nextFree;
  };
  Slab *slab;

  DeviceRange range() const;
};

// One allocation from the driver, cut into equal blocks. A large block has a slab to itself.
struct Slab {
  DeviceRange allocation;
  std::size_t blockBytes;
  Block **freeList; // null for a large block
  std::size_t blocksInUse = 0;
  std::unique_ptr<Block[]> blocks;
};

inline DeviceRange Block::range() const { return DeviceRange::of(address, slab->blockBytes); }

// Keeps freed device memory for reuse, so that a steady state makes no driver call. Not safe under threads.
class MemoryPool {
public:
  struct Allocation {
    Block *block = nullptr; // null when the device is full
    DeviceAddress address;
  };

  // At most `idleLimit` bytes are kept in slabs of which nothing is in use.
  MemoryPool(plugin::Device &driver, std::size_t idleLimit) : driver_(driver), idleLimit_(idleLimit) {}
  MemoryPool(const MemoryPool &) = delete;
  ~MemoryPool();

  // `alignment` is a power of two. The block starts with one user.
  Allocation allocate(std::size_t bytes, std::size_t alignment) {
    if (bytes > largestClassBytes || alignment > slabAlignment) [[unlikely]]
      return allocateLarge(bytes, alignment);
    const std::size_t sizeClass = classOf((bytes + alignment - 1) & -alignment);
    if (!freeLists_[sizeClass] && !refill(sizeClass)) [[unlikely]]
      return {};
    Block &block = *freeLists_[sizeClass];
    freeLists_[sizeClass] = block.nextFree;
    __builtin_prefetch(block.nextFree); // after frees in random order, the list wanders through memory
    return {take(block), block.address};
  }

  // Takes one user away, and the block back after the last.
  void release(Block &block) noexcept {
    assert(block.users > 0);
    if (--block.users == 0) recycle(block);
  }

  // Gives all idle slabs back to the driver.
  void trim() noexcept { trimExcept(nullptr); }

  std::size_t bytesInUse() const { return bytesInUse_; }
  std::size_t idleBytes() const { return idleBytes_; }

private:
  static constexpr std::size_t granule = 16, slabAlignment = 4096, largestClassBytes = 1 << 20;

  // Four classes for each power of two. A class's size is a multiple of every power of two that divides
  // a request in it, so blocks cut from an aligned slab are aligned as requested.
  static constexpr std::size_t classOf(std::size_t bytes) {
    const std::size_t last = (bytes - 1) / granule;
    const std::size_t shift = std::bit_width(last | 4) - 3;
    return 4 * shift + (last >> shift);
  }
  static constexpr std::size_t bytesOf(std::size_t sizeClass) {
    const std::size_t shift = sizeClass < 8 ? 0 : sizeClass / 4 - 1;
    return ((sizeClass - 4 * shift + 1) << shift) * granule;
  }
  static constexpr std::size_t classCount = 60;

  Block *take(Block &block) {
    Slab &slab = *block.slab;
    if (slab.blocksInUse++ == 0) idleBytes_ -= slab.allocation.size();
    bytesInUse_ += slab.blockBytes;
    block.users = 1;
    return &block;
  }

  void recycle(Block &block) noexcept {
    Slab &slab = *block.slab;
    bytesInUse_ -= slab.blockBytes;
    if (slab.freeList) [[likely]] {
      block.nextFree = *slab.freeList;
      *slab.freeList = &block;
    } else {
      recycleLarge(block);
    }
    if (--slab.blocksInUse != 0) return;
    idleBytes_ += slab.allocation.size();
    if (idleBytes_ > idleLimit_) [[unlikely]]
      trimExcept(slab.allocation.size() <= idleLimit_ ? &slab : nullptr);
  }

  [[gnu::noinline]] bool refill(std::size_t sizeClass);
  [[gnu::noinline]] Allocation allocateLarge(std::size_t bytes, std::size_t alignment);
  [[gnu::noinline]] void recycleLarge(Block &block) noexcept;
  Slab *addSlab(std::size_t blockBytes, std::size_t blockCount, Block **freeList);
  [[gnu::noinline]] void trimExcept(const Slab *kept) noexcept;

  plugin::Device &driver_;
  std::size_t idleLimit_, idleBytes_ = 0, bytesInUse_ = 0;
  std::array<Block *, classCount> freeLists_{};
  // Lists of free large blocks by size. A size keeps its list while a slab of that size exists.
  std::map<std::size_t, Block *> largeBlocks_;
  std::vector<std::unique_ptr<Slab>> slabs_;
};

} // namespace ferry
