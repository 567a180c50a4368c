#include "host/host_plugin.h"

#include "host/host_memory.h"
#include "host/host_module.h"
#include "host/host_queue.h"
#include "support/environment.h"
#include "support/fail.h"

#include <unistd.h>

namespace ferry::host {
namespace {

// Programs and scripts that were written for LLVM's runtime count on four.
constexpr int defaultDeviceCount = 4, mostDevices = 128;

std::size_t physicalMemoryBytes() { return static_cast<std::size_t>(sysconf(_SC_PHYS_PAGES)) * sysconf(_SC_PAGESIZE); }

class HostDevice final : public plugin::Device {
public:
  HostDevice(int index, DeviceId id, std::size_t memoryBytes)
      : id_(id), info_{.name = "CPU",
                       .architecture = "x86_64",
                       .uid = fmt::format("CPU-{}", index),
                       .memoryBytes = memoryBytes,
                       .allocationAlignment = Memory::alignment,
                       .synchronous = true,
                       .reachesHostMemory = true},
        memory_(memoryBytes) {}

  const plugin::DeviceInfo &info() const noexcept override { return info_; }

  DeviceAddress allocate(std::size_t bytes, plugin::MemoryKind kind) override { return memory_.allocate(bytes, kind); }
  void release(DeviceRange allocation, plugin::MemoryKind kind) noexcept override { memory_.release(allocation, kind); }
  DeviceAddress pin(HostRange range) override { return DeviceAddress(range.begin.bits()); }
  void unpin(HostRange /*range*/) override {}

  std::unique_ptr<plugin::Queue> createQueue() override { return host::createQueue(); }

  int rank(plugin::Image image) const override { return isNativeImage(image) ? 1 : 0; }
  std::unique_ptr<plugin::Module> load(plugin::Image image) override { return loadModule(image, id_); }
  // A kernel starts on one thread and forms its teams itself.
  plugin::Geometry geometry(const plugin::Launch & /*launch*/) const override { return {}; }

private:
  DeviceId id_;
  plugin::DeviceInfo info_;
  Memory memory_;
};

class HostPlugin final : public plugin::Plugin {
public:
  int countDevices() override {
    if (deviceCount_ == 0) fail(Error::Kind::Unavailable, "FERRY_CPU_DEVICES is 0");
    return deviceCount_;
  }

  bool canRun(int /*index*/, plugin::Image image) override { return isNativeImage(image); }

  std::unique_ptr<plugin::Device> open(int index, DeviceId id) override {
    return std::make_unique<HostDevice>(index, id, memoryBytes_);
  }

private:
  int deviceCount_ =
      static_cast<int>(environment::integer("FERRY_CPU_DEVICES", 0, mostDevices).value_or(defaultDeviceCount));
  std::size_t memoryBytes_ = environment::bytes("FERRY_CPU_MEMORY").value_or(physicalMemoryBytes());
};

} // namespace

std::unique_ptr<plugin::Plugin> createPlugin() { return std::make_unique<HostPlugin>(); }

} // namespace ferry::host
