// The structures under the engine, each against a plain twin.
#include "support/copy_bytes.h"
#include "support/environment.h"
#include "unit/engine/test_device.h"

#include <numeric>
#include <random>
#include <set>

namespace ferry::test {
namespace {

TEST(EntryIndex, FindsWhatALinearSearchFinds) {
  std::mt19937 random(1);
  EntryIndex index;
  std::vector<Entry *> entries;
  for (int step = 0; step < 6000; ++step) {
    const auto range = HostRange::of(HostAddress(1000 + random() % 3000), 1 + random() % 12);
    Entry *lowest = nullptr;
    for (Entry *entry : entries)
      if (entry->host.overlaps(range) && (!lowest || entry->host.begin < lowest->host.begin)) lowest = entry;
    ASSERT_EQ(index.findFirst(range), lowest);
    const Entry *any = index.findOverlap(range);
    ASSERT_TRUE(lowest ? any && any->host.overlaps(range) : !any);
    if (!lowest) {
      entries.push_back(&index.insert(range, random() % 2 == 0));
    } else if (random() % 2 == 0) {
      std::erase(entries, lowest);
      index.erase(*lowest);
    }
  }
  std::ranges::sort(entries, {}, [](Entry *entry) { return entry->host.begin; });
  EXPECT_EQ(index.all(), entries);
}

// Leaves split and merge by the thousand, and the table gives its memory back whenever it is empty.
TEST(EntryIndex, AgreesWithAnOrderedMapWhileItGrowsAndShrinks) {
  constexpr std::uintptr_t pitch = 1 << 18;
  std::mt19937 random(1);
  EntryIndex index;
  std::map<HostAddress, Entry *> byEnd;
  const auto probeNear = [&](std::uintptr_t place) {
    const auto range = HostRange::of(HostAddress((place + 1) * pitch + random() % (2 * pitch)), 1 + random() % pitch);
    const auto next = byEnd.upper_bound(range.begin);
    Entry *above = next == byEnd.end() ? nullptr : next->second;
    ASSERT_EQ(index.findFirst(range), above && above->host.overlaps(range) ? above : nullptr);
    ASSERT_EQ(index.findPointee(range.begin), above && above->base <= range.begin ? above : nullptr);
  };
  const auto arrange = [&](std::vector<std::uintptr_t> &places, int order) {
    std::iota(places.begin(), places.end(), 0);
    if (order == 1) std::ranges::reverse(places);
    if (order == 2) std::ranges::shuffle(places, random);
  };

  for (int round = 0; round < 9; ++round) {
    std::vector<std::uintptr_t> places(round == 7 ? 70000 : 3000);
    arrange(places, round % 3);
    for (const std::uintptr_t place : places) {
      const HostAddress base((place + 2) * pitch);
      Entry &entry = index.insert(HostRange::of(base + pitch / 4, 1 + random() % (pitch / 2)), random() % 2 == 0);
      entry.base = base;
      byEnd[entry.host.end] = &entry;
      ASSERT_NO_FATAL_FAILURE(probeNear(place));
    }
    ASSERT_TRUE(std::ranges::equal(index.all(), byEnd, {}, {}, [](const auto &each) { return each.second; }));
    arrange(places, round / 3);
    for (const std::uintptr_t place : places) {
      index.erase(*byEnd.extract(byEnd.upper_bound(HostAddress((place + 2) * pitch))).mapped());
      ASSERT_NO_FATAL_FAILURE(probeNear(place));
    }
    ASSERT_EQ(index.size(), 0U);
  }
}

TEST(EntryIndex, APointerLeadsToASectionFromItsBase) {
  EntryIndex index;
  Entry &section = index.insert({HostAddress(190), HostAddress(195)});
  section.base = HostAddress(100);
  for (const std::uintptr_t address : {100, 150, 190, 194})
    EXPECT_EQ(index.findPointee(HostAddress(address)), &section);
  for (const std::uintptr_t address : {0, 99, 195}) EXPECT_EQ(index.findPointee(HostAddress(address)), nullptr);
}

TEST(CopyBytes, AgreesWithMemmoveAtEveryDistance) {
  std::vector<std::uint8_t> start(64 << 10);
  std::ranges::generate(start, std::mt19937(1));
  for (const size_t bytes : {0, 2048, 2049, 4096, 10000})
    for (const size_t pages : {0, 1, 2, 3, 4, 5, 8})
      for (size_t lead = 0; lead < 40; ++lead) {
        constexpr size_t page = 4096, from = 4 * page;
        std::vector expected = start, copied = start;
        std::memmove(&expected[pages * page + lead], &expected[from], bytes);
        copyBytes(&copied[pages * page + lead], &copied[from], bytes);
        ASSERT_EQ(copied, expected) << bytes << " bytes to " << pages * page + lead;
      }
}

TEST(MemoryPool, BlocksAreAlignedAndApartAndIdleMemoryIsCapped) {
  constexpr size_t idleLimit = 1 << 20;
  std::mt19937 random(1);
  TestDriver driver(true);
  MemoryPool pool(driver, idleLimit);
  std::map<DeviceAddress, std::pair<size_t, Block *>> live;
  for (int step = 0; step < 3000; ++step) {
    if (live.size() > 40) {
      const auto victim = std::next(live.begin(), static_cast<long>(random() % live.size()));
      pool.release(*victim->second.second);
      live.erase(victim);
      ASSERT_LE(pool.idleBytes(), idleLimit);
    }
    const size_t bytes = 1 + random() % (size_t{4} << random() % 21), alignment = size_t{16} << random() % 13;
    const auto [block, address] = pool.allocate(bytes, alignment);
    ASSERT_EQ(address.bits() % alignment, 0U);
    ASSERT_TRUE(block->range().contains(DeviceRange::of(address, bytes)));
    const auto next = live.lower_bound(address);
    ASSERT_TRUE(next == live.end() || address + bytes <= next->first);
    ASSERT_TRUE(next == live.begin() || std::prev(next)->first + std::prev(next)->second.first <= address);
    live[address] = {bytes, block};
  }
  for (const auto &[address, allocation] : live) pool.release(*allocation.second);
  pool.trim();
  EXPECT_EQ(driver.liveAllocations(), 0U);
}

TEST(MapList, AStridedSectionNamesExactlyItsElements) {
  std::mt19937 random(1);
  for (int round = 0; round < 300; ++round) {
    std::vector<MapList::Dimension> dimensions(1 + random() % 4);
    std::multiset<std::uintptr_t> expected{1000}, named;
    size_t pitch = 1;
    for (auto dimension = dimensions.rbegin(); dimension != dimensions.rend(); ++dimension) {
      *dimension = {1 + random() % 3, pitch * (1 + random() % 2)};
      for (const std::uintptr_t inner : std::exchange(expected, {}))
        for (size_t index = 0; index < dimension->count; ++index) expected.insert(inner + index * dimension->pitch);
      pitch = dimension->pitch * (dimension->count + random() % 2);
    }
    MapList list;
    list.addStrided(HostRange::of(HostAddress(1000), 1), dimensions, {}, Map::To);
    const auto note = [&](HostRange range) {
      for (std::uintptr_t byte = range.begin.bits(); byte < range.end.bits(); ++byte) named.insert(byte);
    };
    for (const MapItem &item : list.items) note(item.range);
    for (const StridedItem &item : list.strided)
      for (size_t row = 0; row < item.rows; ++row) note(item.row(row));
    ASSERT_EQ(named, expected);
  }
}

TEST(SpinLockDeathTest, AChildThatMeetsALockOfItsParentsEndsWithAMessage) {
  SpinLock held, unheld;
  held.lock();
  const auto child = [&] {
    SpinLock::enterChild();
    unheld.lock();
    std::fputs("took the other\n", stderr);
    held.lock();
  };
  EXPECT_DEATH(child(), "took the other\nferry: error: this child process cannot offload");
}

TEST(Source, AFileNameMayHoldBlanksAndSemicolons) {
  EXPECT_EQ(Site::ofText(";my dir/a;b.c;main;12;3;;").describe(), "my dir/a;b.c:12:3");
  EXPECT_EQ(Site::ofText(";unknown;unknown;0;0;;").describe(), "");
  const Name name(";grid[0:n];a;b.c;4;7;;");
  EXPECT_EQ(name.describe({}), "'grid[0:n]'");
  EXPECT_EQ(name.declaration().file, "a;b.c");
}

TEST(Environment, ValuesAreReadAsPeopleTypeThem) {
  const auto set = [](const char *value) {
    setenv("FERRY_TEST_SETTING", value, 1);
    return "FERRY_TEST_SETTING";
  };
  EXPECT_EQ(environment::bytes(set(" 2 GiB ")), size_t{2} << 30);
  EXPECT_EQ(environment::bytes(set("16m")), size_t{16} << 20);
  EXPECT_EQ(environment::flag(set("On\r")), true);
  EXPECT_EQ(environment::choice(set("MANDATORY "), {"default", "mandatory"}), 1U);
  EXPECT_EQ(environment::integer(set("0x1f"), 0, 99), 31);
  EXPECT_EQ(environment::text(set(" ")), std::nullopt);
  testing::internal::CaptureStderr();
  EXPECT_EQ(environment::bytes(set("99999999999T")), std::nullopt);
  EXPECT_NE(testing::internal::GetCapturedStderr().find("FERRY_TEST_SETTING"), std::string::npos);
}

} // namespace
} // namespace ferry::test
