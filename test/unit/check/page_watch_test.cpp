#include "check/page_watch.h"

#include <gtest/gtest.h>
#include <sys/mman.h>

#include <array>
#include <atomic>
#include <csignal>
#include <thread>

namespace ferry::check {
namespace {

class PageWatch : public testing::Test {
protected:
  void SetUp() override {
#ifdef __SANITIZE_THREAD__
    GTEST_SKIP() << "ThreadSanitizer delivers signals in its own way";
#endif
  }

  // Only a load of the page's last byte counts.
  static std::vector<watch::Span> lastByteSuspect() {
    std::vector<bool> suspect(watch::pageBytes);
    suspect.back() = true;
    return {{HostRange::of(HostAddress(page.data()), watch::pageBytes), std::move(suspect)}};
  }

  static char load(std::size_t index) { return static_cast<volatile char &>(page[index]); }

  alignas(watch::pageBytes) static inline std::array<char, watch::pageBytes> page{};
};

TEST_F(PageWatch, OnlyASuspectByteIsNoted) {
  auto spans = lastByteSuspect();
  ASSERT_TRUE(watch::start(spans));
  load(0);
  EXPECT_FALSE(spans[0].touched);
  load(page.size() - 1);
  watch::stop();
  EXPECT_EQ(spans[0].touched, HostAddress(&page.back()));
}

TEST_F(PageWatch, OneReadIsSeenWhileAnotherThreadStepsThroughThePage) {
  for (int round = 0; round < 200; ++round) {
    auto spans = lastByteSuspect();
    ASSERT_TRUE(watch::start(spans));
    std::atomic<int> steps = 0;
    std::atomic<bool> joined = false;
    std::jthread reader([&] {
      watch::threadJoins();
      joined = true;
      while (steps < 2) std::this_thread::yield();
      // To come at any point of the other's step.
      for (int spin = 0; spin < round; ++spin) __builtin_ia32_pause();
      load(page.size() - 1);
    });
    while (!joined) std::this_thread::yield();
    for (; steps < 12; ++steps) load(steps);
    reader.join();
    watch::stop();
    ASSERT_TRUE(spans[0].touched) << "round " << round;
  }
}

TEST_F(PageWatch, AFaultThatOutlivesItsWatchDoesNoHarm) {
  page[0] = 7;
  std::atomic<bool> wrong = false;
  std::jthread reader([&](const std::stop_token &stop) {
    while (!stop.stop_requested()) wrong = wrong || load(0) != 7;
  });
  for (int round = 0; round < 20000; ++round) {
    auto spans = lastByteSuspect();
    ASSERT_TRUE(watch::start(spans));
    watch::stop();
  }
  reader = {};
  EXPECT_FALSE(wrong);
}

TEST_F(PageWatch, TheProgramsOwnFaultReachesItsHandler) {
  const auto fault = [] {
    std::signal(SIGSEGV, [](int) { _exit(42); });
    auto spans = lastByteSuspect();
    watch::start(spans);
    load(page.size() - 1);
    *static_cast<volatile char *>(mmap(nullptr, 1, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0)) = 1;
  };
  EXPECT_EXIT(fault(), testing::ExitedWithCode(42), "");
}

} // namespace
} // namespace ferry::check
