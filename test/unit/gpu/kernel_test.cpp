#include "harness.h"

#include "gpu/geometry.h"

#include <set>

namespace ferry::test {
namespace {

class Kernels : public OnEachVendor {
protected:
  fake::Launch lastLaunch() {
    queue().wait();
    return fake::takeLaunches().back();
  }

  // Uses every driver call. Nothing but an Error may stop it, and whatever arrives must be right.
  void useEverything() {
    EXPECT_EQ(plugin->countDevices(), 2);
    EXPECT_TRUE(plugin->canRun(0, image()));
    const DeviceAddress small = allocate(64), large = allocate(big.size()), peer = allocate(8, MemoryKind::Device, 1);
    allocate(8, MemoryKind::Shared);
    const HostRange pinned = HostRange::of(HostAddress(&total), sizeof total);
    device().pin(pinned);
    device().unpin(pinned);

    values = {3, 10, 20, 30};
    total = 1;
    copy(Direction::ToDevice, values.data(), small, 16);
    copy(Direction::ToDevice, &total, small + 32, 8);
    launch("increment", small.bits(), {.dynamicSharedBytes = 50 << 10});
    launch("sum", small.bits() + 32);
    queue().copy2D(Direction::ToHost, {{HostAddress(&values[1]), small + 4, 4}, 2, 8, 8});
    copy(Direction::ToHost, &total, small + 32, 8);
    while (!queue().drained()) continue;
    EXPECT_EQ(values, (std::array{3, 11, 20, 31}));
    EXPECT_EQ(total, 499'501);

    queue().copyFromDevice(large, device(1), peer, 8);
    queue().fill(DeviceRange::of(large, big.size()), std::byte{7});
    queue().copyFromDevice(large, device(), small + 4, 1);
    // Enough pieces to turn the staging banks over twice.
    for (size_t at = 0; at < big.size(); at += piece) copy(Direction::ToHost, &big[at], large + at, piece);
    queue().wait();
    EXPECT_EQ(big.front(), 11);
    EXPECT_TRUE(big.compare(1, big.size(), std::string(big.size() - 1, '\7')) == 0);
    module().destruct();
  }

  static constexpr size_t piece = 200'000;
  std::array<int, 4> values{};
  long total = 0;
  std::string big = std::string(4 * piece, '\0');
};
FERRY_ON_EACH_VENDOR(Kernels);

TEST_P(Kernels, ASteadyConstructCostsTwoTransfersALaunchAndAWait) {
  const DeviceAddress address = allocate(8);
  std::array values{1, 0};
  for (int round = 0; round < 3; ++round) {
    takeCosts();
    copy(Direction::ToDevice, values.data(), address, 8);
    launch("increment", address.bits());
    copy(Direction::ToHost, values.data(), address, 8);
    queue().wait();
    queue().wait();
  }
  EXPECT_EQ(takeCosts(), (Calls{{"transfer", 2}, {"launch", 1}, {"wait", 1}}));
  EXPECT_EQ(values[1], 3);
}

TEST_P(Kernels, ReductionsReuseTheirBufferWithFreshCounters) {
  const DeviceAddress total = allocate(8);
  queue().fill(DeviceRange::of(total, 8), std::byte{0});
  launch("sum", total.bits());
  takeCosts();
  launch("sum", total.bits());
  EXPECT_EQ(takeCosts()["allocation"], 0);
  EXPECT_EQ(read<long>(total, 1).front(), 2 * 499'500);
}

TEST_P(Kernels, TheDeviceRuntimeGetsItsEnvironment) {
  launch("sum", allocate(8).bits(), {.tripCount = 1000});
  const fake::Launch launch = lastLaunch();
  EXPECT_EQ(launch.deviceCount, 5);
  EXPECT_EQ(launch.deviceNumber, 3);
  EXPECT_EQ(launch.indirectFunctions, (std::vector<std::uint64_t>{0x1000, 0x2000}));
  EXPECT_EQ(launch.teams[0], 32);
  EXPECT_EQ(launch.threads[0], 32);
}

TEST_P(Kernels, ConstructorsAndDestructorsRunOnce) {
  module().destruct();
  const auto launches = fake::takeLaunches();
  ASSERT_EQ(launches.size(), 2);
  EXPECT_PRED2(mentions, launches[0].kernel, "init");
  EXPECT_PRED2(mentions, launches[1].kernel, "fini");
}

TEST_P(Kernels, NamesAreFoundOrNot) {
  EXPECT_EQ(read<int>(module().findVariable("answer").value().begin, 1).front(), 42);
  EXPECT_EQ(module().findVariable("answer").value().size(), sizeof(int));
  EXPECT_FALSE(module().findVariable("question"));
  EXPECT_FALSE(module().findKernel("answer"));
}

TEST_P(Kernels, LimitsComeFromTheEnvironment) {
  const Variable stack("LIBOMPTARGET_STACK_SIZE", "32K"), heap("LIBOMPTARGET_HEAP_SIZE", "3145728"),
      shared("LIBOMPTARGET_SHARED_MEMORY_SIZE", "256");
  module();
  // Constructors are called through pointers, so their stack has no fixed size.
  const fake::Launch constructor = lastLaunch();
  EXPECT_EQ(constructor.stackBytes, 32 << 10);
  EXPECT_EQ(constructor.heapBytes, 3 << 20);
  launch("sum", allocate(8).bits(), {.dynamicSharedBytes = 8});
  EXPECT_EQ(lastLaunch().dynamicSharedBytes, 256);
}

TEST_P(Kernels, SharedMemoryIsGrantedUpToTheLimit) {
  const DeviceAddress total = allocate(8);
  launch("sum", total.bits(), {.dynamicSharedBytes = 56 << 10});
  EXPECT_EQ(lastLaunch().dynamicSharedBytes, 56 << 10);
  EXPECT_PRED2(mentions, errorOf([&] { launch("sum", total.bits(), {.dynamicSharedBytes = 1 << 20}); }),
               "needs more shared memory");
}

TEST_P(Kernels, AFaultNamesItsKernelAndDeliversNothing) {
  for (const bool trap : {false, true}) {
    settings.traps = trap;
    restart();
    const DeviceAddress address = allocate(8);
    launch("sum", address.bits());
    total = 7;
    copy(Direction::ToHost, &total, address, 8);
    fake::failStep(1, "kernel");
    const std::string error = errorOf([&] { queue().wait(); });
    EXPECT_PRED2(mentions, error, !trap ? "illegal memory access" : isCuda() ? "LAUNCH_FAILED" : "EXCEPTION");
    EXPECT_PRED2(mentions, error, "_sum_l");
    EXPECT_EQ(total, 7);
    EXPECT_NE(errorOf([&] { read<long>(address, 1); }), "no error");
    stop(true);
  }
}

TEST_P(Kernels, AFailureAtAnyStepLeavesNoLeakHangOrWrongResult) {
  const Variable stack("LIBOMPTARGET_STACK_SIZE", "4096");
  std::set<std::string> reported;
  for (long step = 1; !HasFailure(); ++step) {
    restart();
    fake::failStep(step);
    const std::string error = errorOf([&] { useEverything(); }), failed = fake::failedStep();
    SCOPED_TRACE(testing::Message() << "step " << step << ", " << failed << ": " << error);
    stop(failed == "kernel" || failed == "copy");
    if (fake::failedStep().empty()) break;
    if (error == "no error") continue;
    reported.insert(failed);
    EXPECT_PRED2(mentions, error, failed == "kernel" ? "kernel" : failed == "copy" ? "failed" : failed + " failed");
  }
  EXPECT_GT(reported.size(), 25);
}

TEST_P(Kernels, DevicesFollowTheVendorsVariable) {
  EXPECT_NE(device(0).info().uid, device(1).info().uid);
  const char *variable = isCuda() ? "CUDA_VISIBLE_DEVICES" : "ROCR_VISIBLE_DEVICES";
  const Variable second(variable, "1");
  restart();
  EXPECT_EQ(plugin->countDevices(), 1);
  EXPECT_EQ(device().info().name, "Fake GPU 1");
  const Variable none(variable, "");
  restart();
  EXPECT_PRED2(mentions, errorOf([&] { plugin->countDevices(); }), variable);
}

TEST_P(Kernels, ADamagedImageIsRefused) {
  EXPECT_PRED2(mentions, errorOf([&] { device().load(image().first(image().size() / 2)); }), "damaged");
}

using Shape = std::pair<std::uint32_t, std::uint32_t>;

Shape shapeOf(gpu::KernelConfiguration kernel, plugin::Launch launch, gpu::Settings settings = {}) {
  const gpu::Traits traits{.warpSize = 32, .defaultTeams = 3200, .maxTeams = 1 << 20, .defaultThreads = 128};
  const plugin::Geometry geometry = gpu::chooseGeometry(launch, kernel, 896, traits, settings);
  return {geometry.teams[0], geometry.threads[0]};
}

using enum gpu::ExecutionMode;

TEST(Geometry, LoopsSpreadOverTheGpu) {
  EXPECT_EQ(shapeOf({.mode = Spmd}, {}), Shape(3200, 128));
  EXPECT_EQ(shapeOf({.mode = Spmd}, {.tripCount = 1}), Shape(1, 32));
  EXPECT_EQ(shapeOf({.mode = Spmd}, {.tripCount = 4096}), Shape(128, 32));
  EXPECT_EQ(shapeOf({.mode = Spmd}, {.tripCount = 150'000}), Shape(2344, 64));
  EXPECT_EQ(shapeOf({.mode = Spmd}, {.tripCount = UINT64_MAX}), Shape(3200, 128));
  EXPECT_EQ(shapeOf({.mode = Spmd}, {.tripCount = 1 << 24}, {.reuseTeams = false}), Shape(1 << 17, 128));
  EXPECT_EQ(shapeOf({.mode = GenericSpmd}, {.tripCount = 100}), Shape(100, 128));
  EXPECT_EQ(shapeOf({.mode = SpmdNoLoop}, {.tripCount = 1 << 24}, {.teams = 4}), Shape(1 << 17, 128));
}

TEST(Geometry, ClausesHoldWithinTheKernelsLimits) {
  EXPECT_EQ(shapeOf({.mode = Spmd}, {.teams = {7}, .threads = {50}, .tripCount = 9}), Shape(7, 50));
  EXPECT_EQ(shapeOf({.mode = Spmd}, {.threads = {200}, .tripCount = 1000}), Shape(5, 200));
  EXPECT_EQ(shapeOf({.mode = Generic}, {.teams = {1}, .threads = {64}}), Shape(1, 96));
  EXPECT_EQ(shapeOf({.mode = Generic}, {.teams = {UINT32_MAX}, .threads = {UINT32_MAX}}), Shape(1 << 20, 896));
  EXPECT_EQ(shapeOf({.mode = Spmd, .maxThreads = 100}, {.teams = {1}, .threads = {500}}), Shape(1, 100));
  EXPECT_EQ(shapeOf({.mode = Spmd, .minThreads = 512}, {.teams = {1}}), Shape(1, 512));
  EXPECT_EQ(shapeOf({.mode = Bare}, {.teams = {9, 2, 2}}), Shape(9, 1));
}

TEST(Geometry, VariablesStandInForMissingClauses) {
  const gpu::Settings settings{.teams = 4, .threadLimit = 16};
  EXPECT_EQ(shapeOf({.mode = Spmd}, {.tripCount = 1000}, settings), Shape(4, 16));
  EXPECT_EQ(shapeOf({.mode = Generic}, {}, settings), Shape(4, 48));
  EXPECT_EQ(shapeOf({.mode = Spmd}, {.teams = {8}, .threads = {64}}, settings), Shape(8, 64));
}

} // namespace
} // namespace ferry::test
