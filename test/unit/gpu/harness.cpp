#include "harness.h"

#include "amdgpu/amdgpu_plugin.h"
#include "cuda/cuda_plugin.h"
#include "machine/image.h"

#include <dlfcn.h>
#include <elf.h>
#include <unistd.h>

#include <filesystem>

namespace ferry::test {

void GpuTest::SetUp() {
  if (!std::filesystem::exists(IMAGES_DIR "/kernels." + vendor_)) GTEST_SKIP() << "no images for " << vendor_;
  // The plugins ask the loader for these names, and get what is loaded already.
  ASSERT_TRUE(dlopen(isCuda() ? DRIVERS_DIR "/libcuda.so.1" : DRIVERS_DIR "/libhsa-runtime64.so.1", RTLD_NOW));
  // The sanitizers cannot follow libomp's threads, nor its unloading.
  setenv("OMP_THREAD_LIMIT", "1", 1);
  ASSERT_TRUE(dlopen("libomp.so.5", RTLD_NOW));
  unsetenv("CUDA_VISIBLE_DEVICES");
  unsetenv("ROCR_VISIBLE_DEVICES");
  restart();
}

void GpuTest::TearDown() { stop(); }

void GpuTest::restart(const std::string &library) {
  stop();
  settings.binary = IMAGES_DIR "/" + library + "." + vendor_;
  settings.tolerant = true;
  fake::reset(settings);
  image_ = fake::embeddedImages(settings.binary, isCuda() ? EM_CUDA : EM_AMDGPU).at(0);
  plugin = isCuda() ? cuda::createPlugin() : amdgpu::createPlugin();
}

void GpuTest::stop(bool faulted) {
  if (!plugin) return;
  queue_.reset();
  module_.reset();
  for (const Block &block : blocks_) devices_.at(block.device)->release(block.range, block.kind);
  blocks_.clear();
  devices_ = {};
  plugin.reset();
  auto leaks = fake::liveResources();
  if (faulted) leaks.erase("signal");
  EXPECT_EQ(leaks, Calls());
  EXPECT_EQ(fake::takeMisuses(), std::vector<std::string>());
}

plugin::Device &GpuTest::device(int index) {
  if (!devices_.at(index)) devices_.at(index) = plugin->open(index, DeviceId(index + 3));
  return *devices_.at(index);
}

plugin::Queue &GpuTest::queue() {
  if (!queue_) queue_ = device().createQueue();
  return *queue_;
}

plugin::Module &GpuTest::module() {
  if (!module_) {
    // The image is valid only during the call.
    module_ = device().load(std::vector(image().begin(), image().end()));
    const std::array functions{plugin::IndirectFunction{HostAddress(0x1000), DeviceAddress(0x2000)}};
    module_->construct({.deviceCount = 5, .indirectFunctions = functions});
  }
  return *module_;
}

const plugin::Kernel &GpuTest::kernel(const std::string &function) {
  const size_t at = image_.find("_" + function + "_l");
  const size_t begin = image_.rfind("__omp_offloading_", at);
  const size_t end = image_.find_first_not_of("0123456789", at + function.size() + 3);
  const plugin::Kernel *kernel = module().findKernel(image_.substr(begin, end - begin).c_str());
  if (!kernel) throw std::logic_error("no kernel for " + function);
  return *kernel;
}

DeviceAddress GpuTest::allocate(size_t bytes, MemoryKind kind, int index) {
  const DeviceAddress address = device(index).allocate(bytes, kind);
  if (!address) throw Error(Error::Kind::OutOfMemory, "the device is full");
  blocks_.push_back({index, DeviceRange::of(address, bytes), kind});
  return address;
}

void GpuTest::copy(Direction direction, const void *host, DeviceAddress address, size_t bytes) {
  const plugin::Copy copy{HostAddress(host), address, bytes};
  queue().copy({direction, {&copy, 1}, {}});
}

void GpuTest::launch(const std::string &function, std::uintptr_t argument, plugin::Launch launch) {
  const std::array<std::uintptr_t, 2> arguments{0, argument};
  launch.kernel = &kernel(function);
  launch.arguments = arguments;
  launch.environmentSlot = 0;
  queue().launch(launch);
}

Calls GpuTest::takeCosts() {
  const std::multimap<std::string, std::string> parts{{"transfer", "cuMemcpy"},     {"transfer", "async_copy"},
                                                      {"launch", "cuLaunchKernel"}, {"launch", "dispatch packet"},
                                                      {"wait", "Synchronize"},      {"wait", "signal_wait"},
                                                      {"allocation", "Alloc"},      {"allocation", "pool_allocate"},
                                                      {"creation", "Create"},       {"creation", "_create"}};
  Calls costs;
  for (const auto &[call, count] : fake::takeCalls())
    for (const auto &[cost, part] : parts)
      if (mentions(call, part)) costs[cost] += count;
  return costs;
}

bool GpuTest::hostCanRead(DeviceAddress address) {
  std::array<int, 2> ends{};
  EXPECT_EQ(pipe(ends.data()), 0);
  const bool readable = write(ends[1], address.pointer(), 1) == 1;
  for (const int end : ends) close(end);
  return readable;
}

std::string GpuTest::errorOf(const std::function<void()> &action) {
  try {
    action();
  } catch (const Error &error) {
    return error.what();
  }
  return "no error";
}

} // namespace ferry::test
