// What the runtime needs from a kind of device. Any method may throw ferry::Error, unless it is noexcept.
// A Queue is used by one thread at a time; everything else must be safe under threads.
#pragma once

#include <ferry/address.h>
#include <ferry/error.h>

#include <array>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>

namespace ferry::plugin {

// The ELF file that a compiler embedded. Valid only during the call that it is passed to.
using Image = std::span<const std::byte>;

enum class Direction { ToDevice, ToHost };

enum class MemoryKind {
  Device,
  PinnedHost, // host memory that the device can reach
  Shared,     // migrates between the two
};

struct Copy {
  HostAddress host;
  DeviceAddress device;
  std::size_t bytes;
};

// Copies that take effect in order; a later one may overwrite an earlier one.
struct CopyBatch {
  Direction direction;
  std::span<const Copy> copies;
  // New blocks whose bytes between the copies may be overwritten too, so that one transfer can serve many copies.
  // Given only to asynchronous devices, on the way to them.
  std::span<const DeviceRange> slack;
};

struct Copy2D {
  Copy firstRow;
  std::size_t rows, hostPitch, devicePitch;
};

class Kernel {
public:
  virtual ~Kernel() = default;
};

struct Launch {
  static constexpr std::size_t noSlot = ~std::size_t{0};

  const Kernel *kernel = nullptr;
  // One pointer-sized word for each parameter. Valid only during the call.
  std::span<const std::uintptr_t> arguments;
  // The argument in which the device runtime expects its launch environment.
  std::size_t environmentSlot = noSlot;
  // Zero where the program leaves the choice to the runtime.
  std::array<std::uint32_t, 3> teams{}, threads{};
  std::uint64_t tripCount = 0;
  std::uint32_t dynamicSharedBytes = 0;
  // From Clang 23, code for the CPU takes one parameter: an array with the address of each argument.
  bool cpuTakesAddresses = false;
};

// What a launch was really given.
struct Geometry {
  std::array<std::uint32_t, 3> teams{1, 1, 1}, threads{1, 1, 1};
  const char *mode = "Generic";
};

class Device;

// Work runs in the order of submission. The host bytes of a copy stay in place until the queue has drained;
// the lists that describe them do not.
class Queue {
public:
  virtual ~Queue() = default;

  virtual void copy(const CopyBatch &batch) = 0;
  virtual void copy2D(Direction direction, const Copy2D &copy) = 0;
  // `source` is this queue's device or another of the same plugin. False if there is no direct path.
  virtual bool copyFromDevice(DeviceAddress to, Device &source, DeviceAddress from, std::size_t bytes) = 0;
  virtual void fill(DeviceRange range, std::byte value) = 0;
  virtual void launch(const Launch &launch) = 0;

  // Even when these throw, no earlier work touches host or device memory afterwards.
  virtual void wait() = 0;
  virtual bool drained() = 0;

  // What `interop` hands out as the targetsync object.
  virtual void *nativeHandle() = 0;
};

struct IndirectFunction {
  HostAddress host;
  DeviceAddress device;
};

struct ModuleEnvironment {
  int deviceCount;
  std::span<const IndirectFunction> indirectFunctions; // sorted by host address
};

// An image, loaded on one device.
class Module {
public:
  virtual ~Module() = default;

  // Null if there is none. The kernel lives as long as the module.
  virtual const Kernel *findKernel(const char *name) = 0;
  virtual std::optional<DeviceRange> findVariable(const char *name) = 0;

  // Run the image's constructors and destructors to their end. Loading runs none of its code.
  virtual void construct(const ModuleEnvironment &environment) = 0;
  virtual void destruct() = 0;
};

// The identifiers and handles of OpenMP's interop properties; zero where there is none.
struct InteropInfo {
  int foreignRuntime = 0;
  const char *foreignRuntimeName = nullptr;
  int vendor = 0;
  const char *vendorName = "unknown";
  void *platform = nullptr, *device = nullptr, *context = nullptr;
};

struct DeviceInfo {
  std::string name, architecture, uid;
  std::size_t memoryBytes = 0;
  std::size_t allocationAlignment = 1;
  // Work is complete when its call returns, and one queue can serve all threads at once.
  bool synchronous = false;
  // Kernels can use any host address, as `requires unified_shared_memory` demands.
  bool reachesHostMemory = false;
  InteropInfo interop;
};

class Device {
public:
  virtual ~Device() = default;

  virtual const DeviceInfo &info() const noexcept = 0;

  // Null when there is not enough memory.
  virtual DeviceAddress allocate(std::size_t bytes, MemoryKind kind) = 0;
  virtual void release(DeviceRange allocation, MemoryKind kind) noexcept = 0;
  // Makes host memory reachable from the device, at the returned address.
  virtual DeviceAddress pin(HostRange range) = 0;
  virtual void unpin(HostRange range) = 0;

  virtual std::unique_ptr<Queue> createQueue() = 0;

  // Zero if the image cannot run here. Among a binary's images, the one with the highest rank is loaded.
  virtual int rank(Image image) const = 0;
  virtual std::unique_ptr<Module> load(Image image) = 0;
  virtual Geometry geometry(const Launch &launch) const = 0;
};

class Plugin {
public:
  virtual ~Plugin() = default;

  // Starts the driver. Throws with the reason if there is no device.
  virtual int countDevices() = 0;
  // Whether a device could run the image. Costs less than opening the device.
  virtual bool canRun(int index, Image image) = 0;
  virtual std::unique_ptr<Device> open(int index, DeviceId id) = 0;
};

} // namespace ferry::plugin
