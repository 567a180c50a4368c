#include "unit/engine/test_device.h"

#include <thread>

namespace ferry::test {
namespace {

using openmp::MapType;
using Kind = Construct::Kind;
using Rule = PointerLink::Rule;
constexpr openmp::MapTypes toFrom = MapType::To | MapType::From;

template <class Value> Value *as(std::uintptr_t word) { return static_cast<Value *>(DeviceAddress(word).pointer()); }

template <class Pointee> PointerLink linkOf(Pointee *&pointer, Rule rule) {
  return {
      .pointer = HostAddress(&pointer), .pointee = HostAddress(pointer), .value = HostAddress(pointer), .rule = rule};
}

class Rules : public testing::TestWithParam<Pace>, public Rig {
protected:
  Rules() : Rig(GetParam()) {}
  void TearDown() override { expectNothingLeft(); }
};
INSTANTIATE_TEST_SUITE_P(, Rules, allPaces());

TEST_P(Rules, AStructSizedTooShortStillCoversItsLastSection) {
  struct Particle {
    float mass, velocity[3], charge;
  } particle{2, {1, 2, 3}, 5};
  float neighbour = 7;
  CompilerArguments arguments; // map(particle.mass, particle.velocity[:2]), with a struct that ends at velocity[0]
  arguments.add(&particle, &particle.mass, 2 * sizeof(float), MapType::Parameter);
  const openmp::MapTypes member = toFrom | arguments.memberOfLast();
  arguments.add(&particle, &particle.mass, sizeof(float), member);
  arguments.add(&particle, particle.velocity, 2 * sizeof(float), member);
  arguments.add(&neighbour, &neighbour, sizeof neighbour, toFrom);
  const TestKernel kernel([&](auto parameters) {
    const auto written = HostRange::of(HostAddress(&particle), 3 * sizeof(float));
    EXPECT_EQ(std::ranges::count(table().entries(), written, &Entry::host), 1);
    as<Particle>(parameters[0])->velocity[1] *= as<Particle>(parameters[0])->mass;
  });
  run(Kind::Region, arguments, &kernel);
  EXPECT_EQ(std::tuple(particle.velocity[0], particle.velocity[1], particle.velocity[2], particle.charge, neighbour),
            std::tuple(1, 4, 3, 5, 7));
}

TEST_P(Rules, DeviceCopiesKeepTheirAlignment) {
  struct alignas(512) Wide {
    char head[24], tail[40];
  } wide{};
  char small = 0;
  MapItem tail = itemOf(wide.tail);
  tail.base = HostAddress(&wide);
  run(Kind::Enter, {itemOf(small), tail});
  EXPECT_EQ(HostAddress(onDevice(wide.tail)).bits() % 512, 24U);
  run(Kind::Exit, {itemOf(small), tail});
}

TEST_P(Rules, MembersWithTheirOwnReferencesLeaveOneByOne) {
  struct {
    int first, second;
  } pair{1, 2};
  run(Kind::Enter,
      {itemOf(pair, Map::Frame), itemOf(pair.first, Map::To | Map::Own), itemOf(pair.second, Map::To | Map::Own)});
  pair = {};
  run(Kind::Exit, {itemOf(pair.first, Map::From | Map::Own)});
  EXPECT_EQ(std::pair(pair.first, pair.second), std::pair(1, 0));
  run(Kind::Exit, {itemOf(pair.second, Map::From | Map::Own)});
  EXPECT_EQ(pair.second, 2);
}

TEST_P(Rules, DeleteCannotDropAHeldReference) {
  int value = 1;
  run(Kind::Enter, {itemOf(value, Map::To | Map::Hold)});
  run(Kind::Enter, {itemOf(value)});
  run(Kind::Exit, {itemOf(value, Map::Delete)});
  ASSERT_TRUE(onDevice(&value));
  *onDevice(&value) = 2;
  run(Kind::Exit, {itemOf(value, Map::From | Map::Hold)});
  EXPECT_EQ(value, 2);
}

TEST_P(Rules, ACountedPointerIsDetachedByItsLastExit) {
  int data = 0, *pointer = &data;
  run(Kind::Enter, {itemOf(data), itemOf(pointer, Map::To)});
  run(Kind::Enter, {}, {linkOf(pointer, Rule::Counted)});
  run(Kind::Enter, {}, {linkOf(pointer, Rule::Counted)});
  run(Kind::Exit, {}, {linkOf(pointer, Rule::Counted)});
  EXPECT_EQ(*onDevice(&pointer), onDevice(&data));
  run(Kind::Exit, {}, {linkOf(pointer, Rule::Counted)});
  EXPECT_EQ(*onDevice(&pointer), &data);
  EXPECT_EQ(table().attachmentCount(), 0U);
  run(Kind::Exit, {itemOf(data), itemOf(pointer)});
}

TEST_P(Rules, ADescriptorTakesItsBoundsAlongAndNeverComesBack) {
  int data = 0, other = 0;
  struct {
    int *address;
    long extent;
  } descriptor{&data, 1};
  PointerLink link = linkOf(descriptor.address, Rule::IfNew);
  link.bytes = sizeof descriptor;
  run(Kind::Enter, {itemOf(descriptor), itemOf(data)}, {link});
  EXPECT_EQ(onDevice(&descriptor)->address, onDevice(&data));
  EXPECT_EQ(onDevice(&descriptor)->extent, 1);
  descriptor = {&other, 9};
  run(Kind::Exit, {itemOf(descriptor, Map::From), itemOf(data)});
  EXPECT_TRUE(descriptor.address == &other && descriptor.extent == 9);
}

TEST_P(Rules, APrivatePointerThatAKernelRedirectsHasOnlyItsOwnStorageFreed) {
  int data = 3, *pointer = nullptr;
  run(Kind::Enter, {itemOf(data, Map::To)});
  CompilerArguments arguments;
  arguments.add(&pointer, &pointer, sizeof pointer, MapType::Private | MapType::To | MapType::Parameter);
  arguments.add(&data, &data, 0, MapType::Parameter);
  const TestKernel kernel([](auto parameters) { *as<int *>(parameters[0]) = as<int>(parameters[1]); });
  run(Kind::Region, arguments, &kernel);
  EXPECT_EQ(pointer, nullptr);
  EXPECT_EQ(*onDevice(&data), 3);
  run(Kind::Exit, {itemOf(data)});
}

TEST_P(Rules, AssociatedStorageOutlivesItsReferences) {
  int value = 1, storage = 0;
  table().associate({}, itemOf(value).range, DeviceAddress(&storage), Entry::Owner::Program, {});
  run(Kind::Exit, {itemOf(value, Map::From | Map::Delete)});
  EXPECT_EQ(onDevice(&value), &storage);
  EXPECT_EQ(value, 1);
  EXPECT_THROW(table().associate({}, itemOf(value).range, DeviceAddress(&value), Entry::Owner::Program, {}), Error);
  table().disassociate({}, HostAddress(&value), Entry::Owner::Program);
}

TEST_P(Rules, ThreadsThatShareDataLoseNoUpdate) {
  constexpr int threadCount = 4, rounds = 300;
  int shared = 0;
  static std::array<int, 5000> wide; // copied outside the lock
  wide[0] = 0;
  const TestKernel kernel([](auto parameters) {
    for (const std::uintptr_t parameter : parameters) ++std::atomic_ref(*as<int>(parameter));
  });
  const auto work = [&] {
    int own = 0;
    for (int round = 0; round < rounds; ++round) {
      CompilerArguments arguments;
      arguments.add(&shared, &shared, sizeof shared, toFrom | MapType::Parameter);
      arguments.add(&own, &own, sizeof own, toFrom | MapType::Parameter);
      if (round % 3 == 0) arguments.add(&wide, &wide, sizeof wide, toFrom | MapType::Parameter);
      if (round % 2 == 0) run(Kind::Enter, {itemOf(shared, Map::To)});
      run(Kind::Region, arguments, &kernel);
      if (round % 2 == 0) run(Kind::Exit, {itemOf(shared, Map::From)});
    }
    EXPECT_EQ(own, rounds);
  };
  std::array<std::thread, threadCount> threads;
  for (std::thread &thread : threads) thread = std::thread(work);
  for (std::thread &thread : threads) thread.join();
  EXPECT_EQ(shared, threadCount * rounds);
  EXPECT_EQ(wide[0], threadCount * rounds / 3);
}

TEST(AsynchronousDevice, ASteadyRegionMakesNoAllocationTwoBatchesAndOneWait) {
  Rig rig(Pace::Waiting, 1 << 20);
  std::array<std::array<int, 16>, 8> arrays{};
  CompilerArguments arguments;
  for (auto &array : arrays) arguments.add(&array, &array, sizeof array, toFrom | MapType::Parameter);
  const TestKernel kernel([](auto parameters) { ++*as<int>(parameters[7]); });
  rig.run(Kind::Region, arguments, &kernel);
  rig.driver().allocations = rig.driver().batches = rig.driver().waits = 0;
  rig.run(Kind::Region, arguments, &kernel);
  EXPECT_EQ(std::tuple(rig.driver().allocations.load(), rig.driver().batches.load(), rig.driver().waits.load()),
            std::tuple(0, 2, 1));
  EXPECT_EQ(arrays[7][0], 2);
}

TEST(AsynchronousDevice, PolledRegionsOverlapAndNeverWait) {
  Rig rig(Pace::Polling);
  std::array<int, 2> values{};
  const TestKernel kernel([](auto parameters) { ++*as<int>(parameters[0]); });
  std::vector<JobHandle> jobs;
  for (int &value : values) {
    MapList &list = jobs.emplace_back(rig.start(Kind::Region, &kernel))->list();
    list.items[list.add(itemOf(value, Map::To | Map::From))].word = list.addWord(0);
    EXPECT_FALSE(jobs.back()->poll());
  }
  EXPECT_EQ(rig.table().entries().size(), 2U);
  rig.finish(*jobs[1]);
  EXPECT_EQ(values, (std::array{0, 1}));
  rig.finish(*jobs[0]);
  EXPECT_EQ(values, (std::array{1, 1}));
  EXPECT_EQ(rig.driver().waits, 0);
}

TEST(AsynchronousDevice, AThreadThatNeedsAnEntryAdvancesTheJobThatFillsIt) {
  Rig rig(Pace::Waiting);
  int value = 5;
  const JobHandle forgotten = rig.start(Kind::Enter);
  forgotten->list().add(itemOf(value, Map::To));
  ASSERT_FALSE(forgotten->poll());
  EXPECT_EQ(*rig.onDevice(&value), 5);
  rig.run(Kind::Exit, {itemOf(value)});
  EXPECT_TRUE(forgotten->poll());
  rig.expectNothingLeft();
}

TEST(AsynchronousDevice, AnEnqueuedExitKeepsItsStorageUntilTheQueueIsPastIt) {
  Rig rig(Pace::Waiting);
  int value = 5;
  rig.run(Kind::Enter, {itemOf(value, Map::To)});
  *rig.onDevice(&value) = 6;
  const std::unique_ptr<plugin::Queue> queue = rig.driver().createQueue();
  JobHandle job = rig.start(Kind::Exit);
  job->list().add(itemOf(value, Map::From));
  job->enqueueOn(*queue);
  EXPECT_TRUE(!rig.onDevice(&value) && value == 5);
  queue->wait();
  EXPECT_EQ(value, 6);
  job.reset();
  rig.expectNothingLeft();
}

} // namespace
} // namespace ferry::test
