#pragma once

#include <ferry/plugin.h>

#include <atomic>

namespace ferry::host {

// The memory of one CPU device. Safe under threads.
class Memory {
public:
  static constexpr std::size_t alignment = 4096;

  explicit Memory(std::size_t capacity) : available_(capacity) {}

  // Null when there is not enough. As on a GPU, pinned and shared memory do not count against the capacity.
  DeviceAddress allocate(std::size_t bytes, plugin::MemoryKind kind);
  void release(DeviceRange allocation, plugin::MemoryKind kind) noexcept;

private:
  bool reserve(std::size_t bytes);

  std::atomic<std::size_t> available_;
};

} // namespace ferry::host
