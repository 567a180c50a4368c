#pragma once

#include "control.h"

#include <ferry/plugin.h>
#include <gtest/gtest.h>

#include <functional>

namespace ferry::test {

using plugin::Direction;
using plugin::MemoryKind;
using Calls = std::map<std::string, long>;

// Runs a test on a vendor's fake driver, and expects it to end with no misuse and no leak.
class GpuTest : public testing::Test {
protected:
  explicit GpuTest(std::string vendor) : vendor_(std::move(vendor)) {}

  void SetUp() override;
  void TearDown() override;

  bool isCuda() const { return vendor_ == "cuda"; }
  // Starts the driver afresh, with `settings` and the images of one of the libraries in image/.
  void restart(const std::string &library = "kernels");
  // Closes everything. After a fault on an AMD GPU, the signals in flight are left on purpose.
  void stop(bool faulted = false);

  plugin::Device &device(int index = 0);
  plugin::Queue &queue();
  plugin::Module &module();
  plugin::Image image() const { return std::as_bytes(std::span(image_)); }
  const plugin::Kernel &kernel(const std::string &function);

  // The memory is released by `stop`.
  DeviceAddress allocate(std::size_t bytes, MemoryKind kind = MemoryKind::Device, int index = 0);
  void copy(Direction direction, const void *host, DeviceAddress address, std::size_t bytes);
  void launch(const std::string &function, std::uintptr_t argument, plugin::Launch launch = {});
  template <class Value> std::vector<Value> read(DeviceAddress address, std::size_t count) {
    std::vector<Value> values(count);
    copy(Direction::ToHost, values.data(), address, count * sizeof(Value));
    queue().wait();
    return values;
  }

  // The driver calls since the last time, counted as "transfer", "launch", "wait", "allocation" and "creation".
  static Calls takeCosts();
  static bool hostCanRead(DeviceAddress address);
  // The message of the error that the action must throw.
  static std::string errorOf(const std::function<void()> &action);

  fake::Settings settings;
  std::unique_ptr<plugin::Plugin> plugin;

private:
  struct Block {
    int device;
    DeviceRange range;
    MemoryKind kind;
  };

  std::string vendor_, image_;
  std::array<std::unique_ptr<plugin::Device>, 2> devices_;
  std::unique_ptr<plugin::Module> module_;
  std::unique_ptr<plugin::Queue> queue_;
  std::vector<Block> blocks_;
};

// Derive a suite from this, and instantiate it with FERRY_ON_EACH_VENDOR.
class OnEachVendor : public testing::WithParamInterface<const char *>, public GpuTest {
protected:
  OnEachVendor() : GpuTest(GetParam()) {}
};

#define FERRY_ON_EACH_VENDOR(suite)                                                                                    \
  INSTANTIATE_TEST_SUITE_P(Gpu, suite, testing::Values("cuda", "amdgpu"), [](const auto &info) { return info.param; })

// Sets an environment variable while it lives.
class Variable {
public:
  Variable(const char *name, const char *value) : name_(name) { setenv(name, value, 1); }
  Variable(const Variable &) = delete;
  ~Variable() { unsetenv(name_); }

private:
  const char *name_;
};

// For EXPECT_PRED2.
inline bool mentions(const std::string &text, const std::string &part) { return text.find(part) != std::string::npos; }

} // namespace ferry::test
