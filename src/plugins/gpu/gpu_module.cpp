#include "gpu/gpu_module.h"

#include "gpu/gpu_queue.h"

namespace ferry::gpu {

// Reads and writes single values, each to its end.
class GpuModule::Setup {
public:
  explicit Setup(GpuDevice &device) : queue_(device) {}

  template <class Value> void write(DeviceAddress address, std::span<const Value> values) {
    copy(Direction::ToDevice, {HostAddress(values.data()), address, values.size_bytes()});
  }
  template <class Value> void write(DeviceRange variable, const Value &value) {
    write(variable.begin, std::span(&value, 1));
  }
  DeviceAddress readPointer(DeviceRange variable) {
    DeviceAddress pointer;
    copy(Direction::ToHost, {HostAddress(&pointer), variable.begin, sizeof pointer});
    return pointer;
  }
  void run(const plugin::Kernel &kernel) {
    queue_.launch({.kernel = &kernel});
    queue_.wait();
  }

private:
  void copy(Direction direction, const Copy &copy) {
    queue_.copy({direction, {&copy, 1}, {}});
    queue_.wait();
  }

  GpuQueue queue_;
};

GpuModule::GpuModule(GpuDevice &device, Image image)
    : device_(device), facts_(image, device.gpu().traits()), program_(device.gpu().load(image)) {}

const plugin::Kernel *GpuModule::findKernel(const char *name) {
  const std::lock_guard guard(kernelsLock_);
  GpuKernel &kernel = kernels_[name];
  if (!kernel.function) {
    kernel.name = name;
    kernel.configuration = facts_.configurations.lookup(name);
    kernel.callsHost = facts_.rpcClient != nullptr;
    kernel.function = program_->findFunction(name);
  }
  return kernel.function ? &kernel : nullptr;
}

DeviceRange GpuModule::requireVariable(const char *name, size_t bytes) {
  const auto variable = findVariable(name);
  if (!variable || variable->size() != bytes)
    fail(Error::Kind::Unavailable,
         "an image has a device runtime that Ferry does not know: its '{}' has {} bytes, not {}\n"
         "build it with LLVM 19 to 22",
         name, variable ? variable->size() : 0, bytes);
  return *variable;
}

void GpuModule::construct(const plugin::ModuleEnvironment &environment) {
  {
    Setup setup(device_);
    writeEnvironment(setup, environment);
    provideHeap(setup);
    connectRpc(setup);
  }
  runArray(findKernel(device_.gpu().traits().constructorKernel), facts_.constructorVariables, "__init_array_start",
           "__init_array_end");
}

void GpuModule::destruct() {
  runArray(findKernel(device_.gpu().traits().destructorKernel), facts_.destructorVariables, "__fini_array_start",
           "__fini_array_end");
}

void GpuModule::writeEnvironment(Setup &setup, const plugin::ModuleEnvironment &environment) {
  constexpr const char *name = "__omp_rtl_device_environment";
  if (!findVariable(name)) return;
  const DeviceRange variable = requireVariable(name, sizeof(DeviceEnvironment));
  Gpu &gpu = device_.gpu();
  if (!environment.indirectFunctions.empty()) {
    indirectFunctions_ = Allocation(gpu, environment.indirectFunctions.size_bytes(), MemoryKind::Device,
                                    "the table of indirect functions");
    setup.write(indirectFunctions_.address(), environment.indirectFunctions);
  }
  setup.write(variable, DeviceEnvironment{.debugKinds = device_.settings().debugKinds,
                                          .deviceCount = static_cast<std::uint32_t>(environment.deviceCount),
                                          .deviceNumber = static_cast<std::uint32_t>(number(device_.id())),
                                          .dynamicSharedBytes = device_.settings().dynamicSharedBytes,
                                          .clockHertz = gpu.traits().clockHertz,
                                          .indirectFunctions = indirectFunctions_.address(),
                                          .indirectFunctionCount = environment.indirectFunctions.size(),
                                          .residentWarps = gpu.traits().residentWarps});
}

void GpuModule::provideHeap(Setup &setup) {
  constexpr const char *name = "__omp_rtl_device_memory_pool";
  Gpu &gpu = device_.gpu();
  if (gpu.traits().hasHeap || !findVariable(name)) return;
  const DeviceRange variable = requireVariable(name, sizeof(DeviceHeap));
  if (const auto bytes = device_.settings().heapBytes) {
    if (*bytes > 0)
      heap_ = Allocation(gpu, *bytes, MemoryKind::Device, "the heap that LIBOMPTARGET_HEAP_SIZE asks for");
  } else {
    // This heap never takes memory back, so it starts as large as on LLVM's runtime.
    constexpr size_t largest = 512 << 20, smallest = 1 << 20;
    for (size_t size = largest; size >= smallest && !heap_.address(); size /= 8)
      heap_ = Allocation(gpu, size, MemoryKind::Device);
  }
  setup.write(variable, DeviceHeap{heap_.address(), heap_.size()});
}

void GpuModule::connectRpc(Setup &setup) {
  if (!facts_.rpcClient) return;
  const DeviceRange client =
      facts_.rpcClient == rpc::clientPointerVariable
          ? DeviceRange::of(setup.readPointer(requireVariable(facts_.rpcClient, sizeof(void *))), sizeof(rpc::Client))
          : requireVariable(facts_.rpcClient, sizeof(rpc::Client));
  server_ = std::make_unique<rpc::Server>(device_.gpu(), device_.servers());
  setup.write(client, server_->client());
}

void GpuModule::runArray(const plugin::Kernel *kernel, std::span<const std::string> variables, const char *start,
                         const char *end) {
  if (!kernel) return;
  Allocation array;
  Setup setup(device_);
  if (!variables.empty()) {
    std::vector<DeviceAddress> functions;
    for (const std::string &variable : variables)
      functions.push_back(setup.readPointer(requireVariable(variable.c_str(), sizeof(void *))));
    array = Allocation(device_.gpu(), functions.size() * sizeof(void *), MemoryKind::Device, "a list of constructors");
    setup.write<DeviceAddress>(array.address(), functions);
    setup.write(requireVariable(start, sizeof(void *)), array.address());
    setup.write(requireVariable(end, sizeof(void *)), array.address() + array.size());
  }
  setup.run(*kernel);
}

} // namespace ferry::gpu
