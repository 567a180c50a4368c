#include "device/memory_pool.h"

#include <utility>

namespace ferry {
namespace {

constexpr size_t slabBytes = 256 << 10, mostBlocksInSlab = 1024, largeGranule = 64 << 10;
constexpr size_t largestRequest = size_t{1} << 60;

constexpr size_t roundUp(size_t value, size_t powerOfTwo) { return (value + powerOfTwo - 1) & -powerOfTwo; }

} // namespace

MemoryPool::~MemoryPool() {
  for (const auto &slab : slabs_) driver_.release(slab->allocation, plugin::MemoryKind::Device);
}

bool MemoryPool::refill(size_t sizeClass) {
  static_assert(classOf(largestClassBytes) == classCount - 1 && bytesOf(classCount - 1) == largestClassBytes);
  const size_t blockBytes = bytesOf(sizeClass);
  const size_t count = std::clamp<size_t>(slabBytes / blockBytes, 1, mostBlocksInSlab);
  Block **freeList = &freeLists_[sizeClass];
  return addSlab(blockBytes, count, freeList) || (count > 1 && addSlab(blockBytes, 1, freeList));
}

MemoryPool::Allocation MemoryPool::allocateLarge(size_t bytes, size_t alignment) {
  if (bytes > largestRequest) return {};
  const size_t needed = roundUp(bytes + (alignment > slabAlignment ? alignment : 0), largeGranule);

  Block *block = nullptr;
  for (auto fit = largeBlocks_.lower_bound(needed); fit != largeBlocks_.end() && !block; ++fit) {
    if (fit->first > 2 * needed) break;
    block = fit->second;
    if (block) fit->second = block->nextFree;
  }
  if (!block) {
    Slab *slab = addSlab(needed, 1, nullptr);
    if (!slab) return {};
    block = &slab->blocks[0];
  }
  return {take(*block), DeviceAddress(roundUp(block->address.bits(), alignment))};
}

void MemoryPool::recycleLarge(Block &block) noexcept {
  Block *&list = largeBlocks_.find(block.slab->blockBytes)->second;
  block.nextFree = std::exchange(list, &block);
}

Slab *MemoryPool::addSlab(size_t blockBytes, size_t blockCount, Block **freeList) {
  const size_t alignment = std::min(blockBytes & -blockBytes, slabAlignment);
  const size_t bytes = blockBytes * blockCount + (alignment > driver_.info().allocationAlignment ? alignment : 0);

  // Whatever can throw comes before the driver's memory is ours to lose.
  auto slab = std::make_unique<Slab>(Slab{{}, blockBytes, freeList, 0, std::make_unique<Block[]>(blockCount)});
  if (slabs_.size() == slabs_.capacity()) slabs_.reserve(2 * slabs_.size() + 16);
  const auto tryDriver = [&] {
    if (!freeList) largeBlocks_.try_emplace(blockBytes);
    return driver_.allocate(bytes, plugin::MemoryKind::Device);
  };
  DeviceAddress memory = tryDriver();
  if (!memory && idleBytes_ != 0) {
    trim();
    memory = tryDriver();
  }
  if (!memory) return nullptr;

  slab->allocation = DeviceRange::of(memory, bytes);
  idleBytes_ += bytes;
  const DeviceAddress first(roundUp(memory.bits(), alignment));
  for (size_t index = blockCount; index-- > 0;) {
    Block &block = slab->blocks[index];
    block.address = first + index * blockBytes;
    block.slab = slab.get();
    if (freeList) block.nextFree = std::exchange(*freeList, &block);
  }
  return slabs_.emplace_back(std::move(slab)).get();
}

void MemoryPool::trimExcept(const Slab *kept) noexcept {
  const auto goes = [&](const Slab &slab) { return slab.blocksInUse == 0 && &slab != kept; };
  const auto unlinkGoing = [&](Block *&list) {
    for (Block **link = &list; *link;) {
      if (goes(*(*link)->slab))
        *link = (*link)->nextFree;
      else
        link = &(*link)->nextFree;
    }
  };
  for (Block *&list : freeLists_) unlinkGoing(list);
  for (auto &[bytes, list] : largeBlocks_) unlinkGoing(list);

  std::erase_if(slabs_, [&](const std::unique_ptr<Slab> &slab) {
    if (!goes(*slab)) return false;
    idleBytes_ -= slab->allocation.size();
    driver_.release(slab->allocation, plugin::MemoryKind::Device);
    return true;
  });

  // Moving the nodes keeps the sizes that still exist without allocating.
  std::map<size_t, Block *> remaining;
  for (const auto &slab : slabs_)
    if (!slab->freeList) remaining.insert(largeBlocks_.extract(slab->blockBytes));
  largeBlocks_.swap(remaining);
}

} // namespace ferry
