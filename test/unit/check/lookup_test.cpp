// The ways in which the tools find things by address, each against a plain twin.
#include "check/heap.h"
#include "hooks/shadow.h"
#include "range_index.h"

#include <gtest/gtest.h>

#include <algorithm>
#include <list>
#include <random>
#include <vector>

namespace ferry::check {
namespace {

struct Thing {
  HostRange range;
};

class RangeIndexTest : public testing::TestWithParam<std::size_t> {
protected:
  std::vector<const Thing *> expectedIn(HostRange range) const {
    std::vector<const Thing *> found;
    for (const Thing &thing : things)
      if (thing.range.overlaps(range)) found.push_back(&thing);
    std::ranges::sort(found, {}, [](const Thing *thing) { return thing->range.begin; });
    return found;
  }

  std::list<Thing> things;
  RangeIndex<&Thing::range> index;
};

// Questions come in bursts, so that objects also come and go without having been sorted.
TEST_P(RangeIndexTest, FindsWhatALinearSearchFinds) {
  const std::size_t space = GetParam();
  std::mt19937 random(1);
  const auto anyRange = [&] { return HostRange::of(HostAddress(1000 + random() % space), 1 + random() % 12); };
  for (int step = 0; step < 6000; ++step) {
    const HostRange range = anyRange();
    const auto other = std::ranges::find_if(things, [&](const Thing &each) { return each.range.overlaps(range); });
    if (other == things.end()) {
      index.add(things.emplace_back(range));
    } else {
      index.remove(*other);
      things.erase(other);
    }
    if (step % 500 < 400) continue;

    for (const HostAddress address : {range.begin, range.end, anyRange().begin}) {
      const auto expected = expectedIn(HostRange::of(address, 1));
      ASSERT_EQ(index.at(address), expected.empty() ? nullptr : expected.front());
    }
    if (step % 500 < 450) continue;
    const HostRange asked = anyRange();
    std::vector<const Thing *> found;
    index.forEachIn(asked, [&](const Thing &thing) { found.push_back(&thing); });
    ASSERT_EQ(found, expectedIn(asked));
  }
  EXPECT_TRUE(std::ranges::equal(index.from(), expectedIn(HostRange::of(HostAddress(1), 2 * space + 1000))));
}

INSTANTIATE_TEST_SUITE_P(Spaces, RangeIndexTest, testing::Values(50, 2000, 30000));

// The blocks lie around an address at which the table of small blocks goes on in another chunk.
TEST(Heap, FindsABlockFromEachOfItsBytesAndFromNoOther) {
  constexpr std::size_t alignment = 16;
  const HostAddress seam(shadow::chunkBytes * alignment * 8);
  std::mt19937 random(1);
  std::vector<HostRange> blocks{HostRange::of(seam + -4000, 4095)};
  for (HostAddress at = seam + 96; blocks.size() < 30;) {
    blocks.push_back(HostRange::of(at, 1 + random() % 6000));
    at = at + (blocks.back().size() / alignment + 1 + random() % 3) * alignment;
  }
  for (const HostRange block : blocks) heap::add({block});

  for (HostAddress at = seam + -9000; at < blocks.back().end + 9000; at = at + 1) {
    const auto expected = std::ranges::find_if(blocks, [&](HostRange block) { return block.contains(at); });
    ASSERT_EQ(heap::find(at).value_or({}).range, expected == blocks.end() ? HostRange() : *expected);
  }
  for (const HostRange block : blocks) {
    EXPECT_EQ(heap::remove(block.begin).value_or({}).range, block);
    EXPECT_FALSE(heap::find(block.begin));
  }
}

} // namespace
} // namespace ferry::check
