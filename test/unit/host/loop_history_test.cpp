#include "host/openmp/loop_history.h"

#include <gtest/gtest.h>

namespace ferry::host {
namespace {

using namespace std::chrono_literals;

// Runs a loop of 100 iterations on two threads until it is left to one. Zero if that never happens.
int runsUntilAlone(LoopHistory &history, LoopHistory::Duration share = 100ns) {
  for (int runs = 1; runs <= 10000; ++runs) {
    history.recordShared(100, 2, share, share + 900ns);
    if (history.runsAlone(100)) return runs;
  }
  return 0;
}

TEST(LoopHistory, OnlyAShortLoopThatRunsOftenIsLeftToOneThread) {
  LoopHistory history;
  EXPECT_EQ(runsUntilAlone(history, 5us), 0);
  EXPECT_EQ(runsUntilAlone(history), 1000);
  EXPECT_TRUE(history.runsAlone(99));
  EXPECT_FALSE(history.runsAlone(101));
}

TEST(LoopHistory, ALongRunAloneIsPaidOffBeforeTheNextTry) {
  LoopHistory history;
  runsUntilAlone(history);
  history.recordAlone(2, 3us);
  EXPECT_TRUE(history.runsAlone(100));
  history.recordAlone(2, 5ms);
  EXPECT_FALSE(history.runsAlone(1));
  EXPECT_EQ(runsUntilAlone(history), 5000);
}

TEST(LoopHistory, AKernelThatCanTellKeepsItsThreads) {
  LoopHistory history;
  runsUntilAlone(history);
  history.keepThreads();
  EXPECT_EQ(runsUntilAlone(history), 0);
}

} // namespace
} // namespace ferry::host
