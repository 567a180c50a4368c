#include "harness.h"

#include <random>
#include <thread>

namespace ferry::test {
namespace {

using plugin::Copy;
using Bytes = std::vector<std::uint8_t>;

Bytes randomBytes(size_t count, unsigned seed) {
  // A period that is no power of two shows up misplaced pieces, and costs little to make.
  std::minstd_rand random(seed + 1);
  Bytes bytes(count);
  const size_t period = std::min<size_t>(count, 4099);
  for (size_t index = 0; index < period; ++index) bytes[index] = random() >> 8;
  for (size_t at = period; at < count; at += period)
    std::copy_n(bytes.data(), std::min(period, count - at), &bytes[at]);
  return bytes;
}

class Transfers : public OnEachVendor {
protected:
  void expectStridedCopiesWork(size_t start, size_t bytes, size_t rows, size_t hostPitch, size_t devicePitch) {
    SCOPED_TRACE(testing::Message() << rows << " rows of " << bytes << " bytes at " << start);
    Bytes model = randomBytes(start + (rows - 1) * devicePitch + bytes, 1), host = randomBytes(rows * hostPitch, 2);
    const DeviceAddress address = allocate(model.size());
    copy(Direction::ToDevice, model.data(), address, model.size());
    queue().copy2D(Direction::ToDevice,
                   {{HostAddress(host.data()), address + start, bytes}, rows, hostPitch, devicePitch});
    Bytes back(host.size()), expected(host.size());
    queue().copy2D(Direction::ToHost,
                   {{HostAddress(back.data()), address + start, bytes}, rows, hostPitch, devicePitch});
    queue().wait();
    for (size_t row = 0; row < rows; ++row) {
      std::copy_n(&host[row * hostPitch], bytes, &model[start + row * devicePitch]);
      std::copy_n(&host[row * hostPitch], bytes, &expected[row * hostPitch]);
    }
    EXPECT_TRUE(back == expected);
    EXPECT_TRUE(read<std::uint8_t>(address, model.size()) == model);
  }
};
FERRY_ON_EACH_VENDOR(Transfers);

TEST_P(Transfers, AnyBatchEqualsItsCopiesInOrder) {
  constexpr size_t size = 6 << 20;
  Bytes model = randomBytes(size, 1);
  const Bytes source = randomBytes(size, 2);
  const DeviceAddress address = allocate(size);
  copy(Direction::ToDevice, model.data(), address, size);
  queue().wait();

  std::mt19937 random(3);
  for (int round = 0; round < 24; ++round) {
    const size_t window = size_t{1} << (8 + round % 15), longest = round % 8 == 7 ? size - window : window / 8;
    std::vector<Copy> uploads, downloads;
    Bytes back(window + longest), expected(back.size());
    for (int count = longest > window ? 4 : 200; count > 0; --count) {
      const size_t to = random() % window, bytes = random() % longest, from = random() % (size - bytes);
      uploads.push_back({HostAddress(&source[from]), address + to, bytes});
      std::copy_n(&source[from], bytes, &model[to]);
    }
    for (const Copy &upload : uploads) {
      const size_t offset = (upload.device - address) / 2;
      downloads.push_back({HostAddress(&back[offset]), address + offset, upload.bytes});
      std::copy_n(&model[offset], upload.bytes, &expected[offset]);
    }
    queue().copy({Direction::ToDevice, uploads, {}});
    queue().copy({Direction::ToHost, downloads, {}});
    queue().wait();
    ASSERT_TRUE(back == expected) << "round " << round;
  }
  EXPECT_TRUE(read<std::uint8_t>(address, size) == model);
}

TEST_P(Transfers, OneTransferServesCopiesWithSlackBetweenThem) {
  const DeviceAddress address = allocate(4096);
  const Bytes zeros(4096), ones(64, 1);
  std::vector<Copy> copies;
  for (const size_t offset : {512, 0, 256, 1024}) copies.push_back({HostAddress(ones.data()), address + offset, 64});
  copy(Direction::ToDevice, zeros.data(), address, zeros.size());
  takeCosts();

  const std::array slack{DeviceRange::of(address + 300, 300), DeviceRange::of(address, 300)};
  queue().copy({Direction::ToDevice, copies, slack});
  EXPECT_EQ(takeCosts()["transfer"], 2);
  EXPECT_EQ(read<std::uint8_t>(address + 576, 448), Bytes(448));
  for (const Copy &copy : copies) EXPECT_EQ(read<std::uint8_t>(copy.device, 64), ones);
}

TEST_P(Transfers, MembersBetweenThePointersOfAnArrayOfStructsGoByColumn) {
  constexpr size_t count = 500, pitch = 40;
  const Bytes source = randomBytes(count * pitch, 1);
  Bytes model(source.size(), 0xff);
  const DeviceAddress address = allocate(model.size());
  copy(Direction::ToDevice, model.data(), address, model.size());
  std::vector<Copy> copies;
  for (size_t at = 0; at < model.size(); at += pitch) {
    for (const auto &[offset, bytes] : {std::pair(0, 5), std::pair(16, 16)}) {
      copies.push_back({HostAddress(&source[at + offset]), address + at + offset, static_cast<size_t>(bytes)});
      std::copy_n(&source[at + offset], bytes, &model[at + offset]);
    }
  }
  takeCosts();
  queue().copy({Direction::ToDevice, copies, {}});
  EXPECT_EQ(takeCosts()["transfer"], 2);
  EXPECT_TRUE(read<std::uint8_t>(address, model.size()) == model);
}

TEST_P(Transfers, NoTransferCrossesIntoAnotherAllocation) {
  const DeviceAddress first = allocate(4096), second = allocate(4096);
  ASSERT_EQ(second, first + 4096);
  Bytes bytes(8192, 7);
  const std::array copies{Copy{HostAddress(bytes.data()), first, 4096}, Copy{HostAddress(&bytes[4096]), second, 4096}};
  for (const Direction direction : {Direction::ToDevice, Direction::ToHost}) queue().copy({direction, copies, {}});
  queue().wait();
  EXPECT_EQ(takeCosts()["transfer"], 4);
}

TEST_P(Transfers, LargeCopiesArriveFromPageableAndPinnedMemory) {
  constexpr size_t size = (13 << 20) + 5;
  const DeviceAddress address = allocate(size);
  const Bytes source = randomBytes(size, 1);
  copy(Direction::ToDevice, source.data(), address, size);
  EXPECT_TRUE(read<std::uint8_t>(address, size) == source);

  Bytes back(size);
  const HostRange range = HostRange::of(HostAddress(back.data()), size);
  for (const int index : {0, 1}) EXPECT_TRUE(device(index).pin(range));
  device(1).unpin(range);
  takeCosts();
  copy(Direction::ToHost, back.data(), address, size);
  queue().wait();
  EXPECT_EQ(takeCosts(), (Calls{{"transfer", 1}, {"wait", 1}}));
  EXPECT_TRUE(back == source);
  EXPECT_EQ(fake::liveResources()["registered memory"], 1);
  device().unpin(range);
}

TEST_P(Transfers, WorkThroughHostMemoryKeepsItsOrder) {
  constexpr size_t large = 1 << 20;
  const DeviceAddress ones = allocate(large), twos = allocate(large);
  queue().fill(DeviceRange::of(ones, large), std::byte{1});
  queue().fill(DeviceRange::of(twos, large), std::byte{2});
  Bytes host(large);
  copy(Direction::ToHost, host.data(), ones, 8);
  copy(Direction::ToHost, host.data(), twos, large);
  copy(Direction::ToDevice, host.data(), ones, 4);
  EXPECT_EQ(read<std::uint8_t>(ones, 5), (Bytes{2, 2, 2, 2, 1}));
  EXPECT_TRUE(host == Bytes(large, 2));

  const DeviceAddress shared = allocate(8, MemoryKind::Shared);
  const std::array values{1, 10};
  copy(Direction::ToDevice, values.data(), ones, 8);
  copy(Direction::ToHost, shared.pointer(), ones, 8);
  launch("increment", shared.bits());
  copy(Direction::ToDevice, shared.pointer(), twos, 8);
  EXPECT_EQ(read<int>(twos, 2), (std::vector{1, 11}));
}

TEST_P(Transfers, AColumnIsOneTransfer) {
  std::vector<double> grid(1024 * 64);
  const DeviceAddress address = allocate(grid.size() * sizeof(double));
  queue().copy2D(Direction::ToHost, {{HostAddress(&grid[5]), address + 40, 8}, 1024, 512, 512});
  queue().wait();
  EXPECT_EQ(takeCosts()["transfer"], 1);
}

TEST_P(Transfers, StridedCopiesOfEveryShapeTouchOnlyTheirRows) {
  for (const bool copyEngines : {true, false}) {
    settings.copyEngines = copyEngines;
    restart();
    expectStridedCopiesWork(40, 8, 300, 24, 512);
    expectStridedCopiesWork(3, 5, 200, 7, 12);
    expectStridedCopiesWork(1, 3, 50, 3, 7);
    expectStridedCopiesWork(3, 7, 9, 9, 8);
    expectStridedCopiesWork(0, 16, 10, 20, 16);
    expectStridedCopiesWork(0, 16, 1, 16, 16);
    expectStridedCopiesWork(2, 6, 20, 6, 20'001);
    expectStridedCopiesWork(0, 100'000, 43, 100'001, 100'004);
    expectStridedCopiesWork(4, 300'000, 3, 300'004, 300'008);
  }
}

TEST_P(Transfers, FillCoversExactlyItsRange) {
  for (const size_t bytes : {1, 7, 100'001}) {
    const DeviceAddress address = allocate(bytes + 6);
    Bytes expected(bytes + 6, 9);
    copy(Direction::ToDevice, expected.data(), address, expected.size());
    queue().fill(DeviceRange::of(address + 1, bytes), std::byte{0xc3});
    const Bytes filled = read<std::uint8_t>(address, expected.size());
    std::fill_n(&expected[1], bytes, 0xc3);
    EXPECT_TRUE(filled == expected) << bytes;
  }
}

TEST_P(Transfers, CopiesBetweenDevicesAreDirectWhereTheDriverCan) {
  for (const bool peerAccess : {true, false}) {
    settings.peerAccess = peerAccess;
    restart();
    const DeviceAddress own = allocate(16), peer = allocate(8, MemoryKind::Device, 1);
    const auto peerQueue = device(1).createQueue();
    peerQueue->fill(DeviceRange::of(peer, 8), std::byte{5});
    peerQueue->wait();
    ASSERT_EQ(queue().copyFromDevice(own, device(1), peer, 8), peerAccess || isCuda());
    if (!peerAccess && !isCuda()) continue;
    EXPECT_TRUE(queue().copyFromDevice(own + 8, device(), own, 8));
    EXPECT_EQ(read<std::uint8_t>(own, 16), Bytes(16, 5));
  }
}

TEST_P(Transfers, AFullDeviceGivesNull) {
  for (const MemoryKind kind : {MemoryKind::Device, MemoryKind::PinnedHost, MemoryKind::Shared})
    EXPECT_FALSE(device().allocate(settings.memoryBytes + 1, kind));
  allocate(settings.memoryBytes - 4096);
  EXPECT_FALSE(device().allocate(8192, MemoryKind::Device));
}

TEST_P(Transfers, PollingDeliversTheData) {
  const DeviceAddress address = allocate(4);
  int value = 5, back = 0;
  copy(Direction::ToDevice, &value, address, 4);
  copy(Direction::ToHost, &back, address, 4);
  EXPECT_FALSE(queue().drained());
  while (!queue().drained()) std::this_thread::yield();
  EXPECT_EQ(back, 5);
}

TEST_P(Transfers, QueuesOfManyThreadsDoNotDisturbEachOther) {
  const plugin::Kernel &increment = kernel("increment");
  constexpr int threadCount = 6, launches = 150;
  const DeviceAddress base = allocate(threadCount * 8);
  plugin::Device &gpu = device();
  std::array<std::array<int, 2>, threadCount> values{};
  const auto work = [&](int thread) {
    const auto queue = gpu.createQueue();
    const Copy copy{HostAddress(&values[thread]), base + thread * 8, 8};
    values[thread] = {1, thread};
    queue->copy({Direction::ToDevice, {&copy, 1}, {}});
    const std::array<std::uintptr_t, 2> arguments{0, copy.device.bits()};
    for (int count = 0; count < launches; ++count) queue->launch({&increment, arguments, 0});
    queue->copy({Direction::ToHost, {&copy, 1}, {}});
    queue->wait();
  };
  std::vector<std::jthread> threads;
  threads.reserve(threadCount);
  for (int thread = 0; thread < threadCount; ++thread) threads.emplace_back(work, thread);
  threads.clear();
  for (int thread = 0; thread < threadCount; ++thread) EXPECT_EQ(values[thread][1], thread + launches);
}

} // namespace
} // namespace ferry::test
