// The driver calls that a GPU vendor supplies. `makePlugin` builds a whole plugin on them.
// As in plugin.h, any method may throw, and only a Stream is confined to one thread at a time.
#pragma once

#include "gpu/settings.h"

#include <ferry/plugin.h>

namespace ferry::gpu {

using plugin::Copy;
using plugin::Copy2D;
using plugin::Direction;
using plugin::Geometry;
using plugin::Image;
using plugin::MemoryKind;

struct Traits {
  std::uint32_t warpSize = 0, residentWarps = 0;
  std::uint32_t defaultTeams = 0, maxTeams = 0, defaultThreads = 0;
  std::size_t maxSharedBytes = 0; // of one team
  std::uint64_t clockHertz = 0;
  // The kernels into which the compiler gathers an image's constructors and destructors.
  const char *constructorKernel = nullptr, *destructorKernel = nullptr;
  // The driver gives kernels a heap for `malloc`.
  bool hasHeap = false;
  // Calls such as freeing memory can block until every running kernel has ended.
  bool callsWaitForKernels = false;
  // Images keep a relocation for each variable that their code uses.
  bool relocatesVariables = false;
};

struct Function {
  virtual ~Function() = default;

  std::uint32_t maxThreads = 0, staticSharedBytes = 0;
};

class Program {
public:
  virtual ~Program() = default;

  // Null if there is none.
  virtual std::unique_ptr<Function> findFunction(const char *name) = 0;
  virtual std::optional<DeviceRange> findVariable(const char *name) = 0;
};

// One of the two places in a stream that can be waited for.
enum class Fence { First, Second };

class Gpu;

// Runs work in order. The host address of a copy lies in pinned memory or comes from `Gpu::reach`.
class Stream {
public:
  virtual ~Stream() = default;

  virtual void copy(Direction direction, const Copy &copy) = 0;
  // These two return false, having done nothing, where the driver has no such copy.
  virtual bool copy2D(Direction direction, const Copy2D &copy) = 0;
  virtual bool copyFromDevice(DeviceAddress to, Gpu &source, DeviceAddress from, std::size_t bytes) = 0;
  // Returns the part of the range that it fills, which may be empty.
  virtual DeviceRange fill(DeviceRange range, std::byte value) = 0;
  virtual void launch(Function &function, const Geometry &geometry, std::uint32_t dynamicSharedBytes,
                      std::span<const std::uintptr_t> arguments) = 0;

  // `await` returns when the work before the fence's last `mark` is done.
  virtual void mark(Fence fence) = 0;
  virtual void await(Fence fence) = 0;
  virtual void wait() = 0;
  virtual bool idle() = 0;

  virtual void *nativeHandle() = 0;
};

class Gpu {
public:
  virtual ~Gpu() = default;

  const plugin::DeviceInfo &info() const { return info_; }
  const Traits &traits() const { return traits_; }

  // Null when there is not enough memory. Pinned memory has the same address on both sides.
  virtual DeviceAddress allocate(std::size_t bytes, MemoryKind kind) = 0;
  virtual void release(DeviceAddress allocation, MemoryKind kind) noexcept = 0;
  virtual DeviceAddress pin(HostRange range) = 0;
  virtual void unpin(HostRange range) = 0;
  // The address under which a stream can copy the range as it is; null if it needs staging.
  virtual HostAddress reach(HostRange range) = 0;

  virtual std::unique_ptr<Stream> createStream() = 0;
  virtual std::unique_ptr<Program> load(Image image) = 0;

protected:
  plugin::DeviceInfo info_;
  Traits traits_;
};

// A started driver that has at least one GPU.
class Vendor {
public:
  virtual ~Vendor() = default;

  virtual int countGpus() const = 0;
  // See plugin::Device::rank.
  virtual int rank(int index, Image image) const = 0;
  // The vendor outlives the GPU.
  virtual std::unique_ptr<Gpu> open(int index, const Settings &settings) = 0;
};

// `start` runs when the plugin is first asked for its devices, and throws with the reason if there is none.
std::unique_ptr<plugin::Plugin> makePlugin(std::unique_ptr<Vendor> (*start)());

} // namespace ferry::gpu
