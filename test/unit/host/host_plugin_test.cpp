#include "host/function_kernel.h"
#include "host/host_plugin.h"
#include "host/loaded_images.h"

#include <gtest/gtest.h>

#include <dirent.h>
#include <fcntl.h>
#include <unistd.h>

#include <cstdarg>
#include <fstream>
#include <numeric>
#include <thread>

namespace ferry::host {
namespace {

using plugin::MemoryKind;

std::vector<std::byte> readTestImage() {
  std::ifstream file(TEST_IMAGE, std::ios::binary | std::ios::ate);
  std::vector<std::byte> bytes(file.tellg());
  file.seekg(0).read(reinterpret_cast<char *>(bytes.data()), static_cast<std::streamsize>(bytes.size()));
  return bytes;
}

int countOpenDescriptors() {
  DIR *directory = opendir("/proc/self/fd");
  int count = 0;
  while (readdir(directory)) ++count;
  closedir(directory);
  return count;
}

template <class Value> Value &variable(plugin::Module &module, const char *name) {
  return *static_cast<Value *>(module.findVariable(name)->begin.pointer());
}

std::uintptr_t word(const void *pointer) { return HostAddress(pointer).bits(); }

class HostPlugin : public testing::Test {
protected:
  void launch(const plugin::Kernel *kernel, const std::vector<std::uintptr_t> &arguments = {}) {
    queue->launch({.kernel = kernel, .arguments = arguments});
  }

  std::vector<std::byte> image = readTestImage();
  std::unique_ptr<plugin::Plugin> plugin = createPlugin();
  std::unique_ptr<plugin::Device> device = plugin->open(0, DeviceId{2});
  std::unique_ptr<plugin::Queue> queue = device->createQueue();
  int stage = 0;
};

TEST_F(HostPlugin, EachLoadHasItsOwnGlobals) {
  const auto first = device->load(image), second = device->load(image);
  launch(first->findKernel("increment"));
  EXPECT_EQ(variable<int>(*first, "counter"), 8);
  EXPECT_EQ(variable<int>(*second, "counter"), 7);
  EXPECT_EQ(first->findVariable("counter")->size(), sizeof(int));
}

TEST_F(HostPlugin, NamesOfOtherLibrariesAreNotFound) {
  const auto module = device->load(image);
  EXPECT_EQ(module->findKernel("omp_get_device_num"), nullptr);
  EXPECT_EQ(module->findKernel("puts"), nullptr);
  EXPECT_FALSE(module->findVariable("environ"));
}

TEST_F(HostPlugin, ConstructorsAndDestructorsRunOnlyWhenAsked) {
  auto module = device->load(image);
  variable<int *>(*module, "lifeStage") = &stage;
  module->construct({.deviceCount = 1});
  EXPECT_EQ(stage, 1);
  module->destruct();
  EXPECT_EQ(std::exchange(stage, 0), 2);
  module.reset();
  EXPECT_EQ(stage, 0);
}

TEST_F(HostPlugin, DeviceQueriesGiveTheDevicesAnswersOnAnyThread) {
  const auto module = device->load(image);
  variable<int *>(*module, "lifeStage") = &stage;
  module->construct({.deviceCount = 5});
  std::array<int, 4> answers{-1, -1, -1, -1};
  std::thread([&] { launch(module->findKernel("askAboutDevices"), {word(&answers)}); }).join();
  EXPECT_EQ(answers, (std::array{2, 5, 5, 0}));
  module->destruct();
}

TEST_F(HostPlugin, IndirectFunctionsAmongTheArgumentsAreTranslated) {
  const auto module = device->load(image);
  variable<int *>(*module, "lifeStage") = &stage;
  const std::array functions{plugin::IndirectFunction{HostAddress(0x100), DeviceAddress(0x900)}};
  module->construct({.deviceCount = 1, .indirectFunctions = functions});
  std::uintptr_t seen = 0;
  launch(module->findKernel("echo"), {word(&seen), 0x100});
  EXPECT_EQ(seen, 0x900U);
  launch(module->findKernel("echo"), {word(&seen), 0xff});
  EXPECT_EQ(seen, 0xffU);
  module->destruct();
}

TEST_F(HostPlugin, NewerKernelsGetTheAddressesOfTheirArguments) {
  const auto module = device->load(image);
  std::uintptr_t seen = 0;
  const std::array<std::uintptr_t, 2> arguments{word(&seen), 42};
  queue->launch({.kernel = module->findKernel("echoByAddress"), .arguments = arguments, .cpuTakesAddresses = true});
  EXPECT_EQ(seen, 42U);
}

TEST_F(HostPlugin, HundredsOfImagesStayApartAndHoldFewDescriptors) {
  const int descriptors = countOpenDescriptors();
  std::vector<std::unique_ptr<plugin::Module>> modules;
  for (int i = 0; i < 200; ++i) variable<int>(*modules.emplace_back(device->load(image)), "counter") = i;
  for (int i = 0; i < 200; ++i) EXPECT_EQ(variable<int>(*modules[i], "counter"), i);
  EXPECT_LE(countOpenDescriptors(), descriptors + 48);
  modules.clear();
  EXPECT_EQ(countOpenDescriptors(), descriptors);
}

TEST_F(HostPlugin, AClosedStandardStreamStaysClosed) {
  const int input = dup(STDIN_FILENO);
  close(STDIN_FILENO);
  const auto module = device->load(image);
  EXPECT_EQ(fcntl(STDIN_FILENO, F_GETFD), -1);
  dup2(input, STDIN_FILENO);
  close(input);
}

TEST_F(HostPlugin, AnImageIsFoundByAddressWhileItIsLoaded) {
  auto module = device->load(image);
  const DeviceAddress counter = module->findVariable("counter")->begin;
  ASSERT_TRUE(findLoadedImage(counter));
  EXPECT_EQ(findLoadedImage(counter)->device, DeviceId{2});
  EXPECT_FALSE(findLoadedImage(DeviceAddress(&stage)));
  module.reset();
  EXPECT_FALSE(findLoadedImage(counter));
}

TEST_F(HostPlugin, TruncatedAndForeignImagesAreErrors) {
  for (std::size_t bytes = 0; bytes < image.size(); bytes += 1 + bytes / 2)
    EXPECT_THROW(device->load(std::span(image).first(bytes)), Error) << bytes;
  EXPECT_EQ(device->rank(image), 1);
  image[18] = std::byte{190}; // e_machine: CUDA
  EXPECT_EQ(device->rank(image), 0);
  EXPECT_THROW(device->load(image), Error);
}

void recordArguments(std::vector<std::uintptr_t> *seen, ...) {
  va_list rest;
  va_start(rest, seen);
  for (std::uintptr_t &each : *seen) each = va_arg(rest, std::uintptr_t);
  va_end(rest);
}

TEST_F(HostPlugin, KernelsGetEveryArgumentUpToTheLimit) {
  const FunctionKernel kernel(reinterpret_cast<AnyFunction>(&recordArguments));
  for (std::size_t count = 1; count <= mostWords; ++count) {
    std::vector<std::uintptr_t> arguments(count), seen(count - 1);
    std::iota(arguments.begin(), arguments.end(), 100);
    arguments[0] = word(&seen);
    launch(&kernel, arguments);
    ASSERT_TRUE(std::ranges::equal(seen, std::span(arguments).subspan(1))) << count;
  }
  EXPECT_THROW(launch(&kernel, std::vector<std::uintptr_t>(mostWords + 1)), Error);
}

TEST_F(HostPlugin, CopiesOfAnySizeMoveExactlyTheirBytes) {
  for (const std::size_t words : {1, 1 << 16, (1 << 16) + 1, (1 << 18) - 1, (1 << 20) + 1}) {
    std::vector<int> host(words + 1), onDevice(words + 1, -1), back(words + 1, -2);
    std::iota(host.begin(), host.end(), 1);
    plugin::Copy copy{HostAddress(host.data()), DeviceAddress(onDevice.data()), words * sizeof(int)};
    queue->copy({plugin::Direction::ToDevice, {&copy, 1}});
    copy.host = HostAddress(back.data());
    queue->copy({plugin::Direction::ToHost, {&copy, 1}});
    host.back() = -2;
    EXPECT_TRUE(back == host && onDevice.back() == -1) << words;
  }
}

TEST_F(HostPlugin, RowsOfAnyWidthAreCopiedAndTheGapsLeft) {
  for (std::size_t width = 1; width <= 20; ++width) {
    std::vector<unsigned char> host(3 * 32), onDevice(3 * 24), back(host.size()), expected(host.size());
    std::iota(host.begin(), host.end(), 1);
    const DeviceAddress address(onDevice.data());
    queue->copy2D(plugin::Direction::ToDevice, {{HostAddress(host.data()), address, width}, 3, 32, 24});
    queue->copy2D(plugin::Direction::ToHost, {{HostAddress(back.data()), address, width}, 3, 32, 24});
    for (std::size_t i = 0; i < host.size(); ++i) expected[i] = i % 32 < width ? host[i] : 0;
    EXPECT_EQ(back, expected) << width;
  }
}

TEST_F(HostPlugin, MemoryCapHoldsForEachDevice) {
  setenv("FERRY_CPU_MEMORY", "5 MiB", 1);
  const auto capped = createPlugin();
  unsetenv("FERRY_CPU_MEMORY");
  const auto first = capped->open(0, DeviceId{0}), second = capped->open(1, DeviceId{1});
  constexpr std::size_t bytes = (3 << 20) + 1;
  const auto fits = [](plugin::Device &on, MemoryKind kind) {
    const auto block = DeviceRange::of(on.allocate(bytes, kind), bytes);
    if (block.begin) on.release(block, kind);
    return bool(block.begin);
  };

  const auto block = DeviceRange::of(first->allocate(bytes, MemoryKind::Device), bytes);
  queue->fill(block, std::byte{1});
  EXPECT_FALSE(fits(*first, MemoryKind::Device));
  EXPECT_TRUE(fits(*first, MemoryKind::PinnedHost));
  EXPECT_TRUE(fits(*second, MemoryKind::Device));
  first->release(block, MemoryKind::Device);
  EXPECT_TRUE(fits(*first, MemoryKind::Device));
  EXPECT_FALSE(first->allocate(~std::size_t{0}, MemoryKind::Shared));
}

} // namespace
} // namespace ferry::host
